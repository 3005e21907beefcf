# The tests of the train example.

devsel_check_program("train rejects an unknown model" RUN train --model rnn
  STATUS 2 PRINTS "expected mlp or cnn")

foreach(model mlp cnn)
  add_test(NAME "cpu: train resumes the ${model} with the same bits"
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_resume.sh ${CMAKE_CROSSCOMPILING_EMULATOR}
      $<TARGET_FILE:train> --device cpu --model ${model} --limit 500)
  set_tests_properties("cpu: train resumes the ${model} with the same bits" PROPERTIES LABELS cpu)
endforeach()

if(DEVSEL_HAS_CUDA)
  add_test(NAME "simulator: train resumes with the same bits"
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_resume.sh $<TARGET_FILE:train_simulated>
      --device cuda:1 --model cnn --limit 8 --batch-size 4)
  set_tests_properties("simulator: train resumes with the same bits" PROPERTIES LABELS simulator)
endif()
