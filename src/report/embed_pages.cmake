# Writes each page in FOLDER into OUTPUT, as a name and a text for rule_pages.cpp.
file(GLOB pages "${FOLDER}/*.md")
set(entries "")
foreach(page IN LISTS pages)
  get_filename_component(rule "${page}" NAME_WE)
  file(READ "${page}" text)
  string(APPEND entries "{\"${rule}\", R\"page(${text})page\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${entries}")
