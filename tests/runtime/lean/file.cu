#include "file.cpp"  // NOLINT(bugprone-suspicious-include)
