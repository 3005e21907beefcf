devsel_add_program(pretrained main.cpp)
