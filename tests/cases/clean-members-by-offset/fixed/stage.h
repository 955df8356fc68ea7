#pragma once

enum Shape { ball, strand, fog };
struct Film {
  int gain, shapes;
};
struct Stage {
  Film film;
  const int *kinds, *balls, *strands, *fogs;
};
