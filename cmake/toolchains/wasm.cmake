# WebAssembly, with Debian's clang and wasi-libc. Tests run under Node.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_SYSTEM_NAME WASI)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)

# Node's fast calls into WASI can crash its garbage collector: github.com/nodejs/node/issues/53087.
set(CMAKE_CROSSCOMPILING_EMULATOR
    node --no-warnings --no-turbo-fast-api-calls ${CMAKE_CURRENT_LIST_DIR}/run_wasm.mjs)

# The default stack of 64 KB is too small. Placed first, one that overflows traps.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-z,stack-size=1048576,--stack-first)
