# cmake -DROOT=DIR -P api_reference.cmake: docs/api.md names every public function, and no other.

file(GLOB headers ${ROOT}/include/rastrum/*.h)
set(declared "")
foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\nRST_API [^;(]*\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE "^.*[ *\n](rst_[a-z0-9_]+)\\($" "\\1")
    list(APPEND declared ${declarations})
endforeach()

file(STRINGS ${ROOT}/docs/api.md rows REGEX "^\\|")
string(REGEX MATCHALL "rst_[a-z0-9_]+" listed "${rows}")

set(missing ${declared})
list(REMOVE_ITEM missing ${listed})
list(REMOVE_ITEM listed ${declared})
if(NOT declared OR missing OR listed)
    message(FATAL_ERROR "docs/api.md lacks: ${missing}\nand should not list: ${listed}")
endif()
