devsel_add_program(linear linear.cpp)
