# The tests of `generate` that need no download. agreement.py checks a published model.

set(folder tests/fixtures/llama)
set(prompts INPUT ${folder}/prompts.txt)
file(READ ${PROJECT_SOURCE_DIR}/${folder}/answers.txt answers)
string(REPLACE "\n" "." answers "^${answers}$")

foreach(weights float32 bfloat16 float16 int8)
  set(run generate ${folder} --tokens 6 --weights ${weights})
  devsel_check_program("generate gives transformers' tokens in ${weights}"
    RUN ${run} --device cpu ${prompts} PRINTS ${answers})
  if(DEVSEL_HAS_CUDA)
    devsel_check_program("generate gives transformers' tokens in ${weights}" SIMULATED
      RUN ${run} --device cuda:1 ${prompts} PRINTS ${answers})
  endif()
endforeach()

set(hot generate ${folder} --tokens 6 --temperature 5)
devsel_check_program("generate draws other tokens when it is hot" RUN ${hot} ${prompts} OMITS ${answers})
devsel_check_program("generate keeps to the top k" RUN ${hot} --top-k 1 ${prompts} PRINTS ${answers})
devsel_check_program("generate keeps to the top p" RUN ${hot} --top-p 0.01 ${prompts} PRINTS ${answers})

set(saved ${CMAKE_CURRENT_BINARY_DIR}/quantized)
devsel_check_program("generate saves 8-bit weights" RUN generate ${folder} --weights int8 --save ${saved})
devsel_check_program("generate loads 8-bit weights" RUN generate ${saved} --weights int8 --tokens 6
  ${prompts} PRINTS ${answers})
devsel_check_program("generate saves the tokenizer too"
  RUN ${CMAKE_COMMAND} -E cat ${saved}/tokenizer_config.json PRINTS tokenizer_class)
set_tests_properties("cpu: generate saves 8-bit weights" PROPERTIES FIXTURES_SETUP quantized)
set_tests_properties("cpu: generate loads 8-bit weights" "cpu: generate saves the tokenizer too"
  PROPERTIES FIXTURES_REQUIRED quantized)

devsel_check_program("generate loads the 8-bit weights that version 0.2 saved"
  RUN generate tests/fixtures/stored/0.2/llama --weights int8 --tokens 6 ${prompts} PRINTS ${answers})

devsel_check_program("generate rejects words" RUN generate ${folder} INPUT README.md
  STATUS 1 PRINTS "must hold token ids")
devsel_check_program("generate names the file that it lacks" RUN generate docs
  STATUS 1 PRINTS "cannot read docs.config.json")
