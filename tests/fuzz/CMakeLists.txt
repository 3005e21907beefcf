# A libFuzzer target for each parser. The preset "fuzz" builds them, and ./dev fuzz runs them.

set(formats csv idx npy npz pickle pt2 safetensors shards torch zip)
foreach(library image parquet)
  if(TARGET devsel::${library})
    list(APPEND formats ${library})
  endif()
endforeach()

foreach(format IN LISTS formats)
  add_executable(fuzz_${format} ${format}.cpp)
  target_link_libraries(fuzz_${format}
    PRIVATE devsel::devsel devsel_warnings $<TARGET_NAME_IF_EXISTS:devsel::${format}>)
  target_compile_definitions(fuzz_${format} PRIVATE DEVSEL_TEST_DIR="${devsel_test_dir}")
  target_compile_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
endforeach()

# libFuzzer links libstdc++ first, and it must be the one that lies beside conda's Arrow.
if(TARGET fuzz_parquet)
  target_link_directories(fuzz_parquet PRIVATE $<TARGET_FILE_DIR:Parquet::parquet_shared>)
endif()

target_compile_definitions(fuzz_pt2 PRIVATE
  DEVSEL_EXPORTED_CASES="${PROJECT_SOURCE_DIR}/tests/fixtures/exported/cases")
