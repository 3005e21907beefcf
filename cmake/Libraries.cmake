# The optional libraries. Each option defines a target, which a program links beside devsel's own.

set(devsel_optional_libraries eigen opencv image parquet xgboost)
foreach(library IN LISTS devsel_optional_libraries)
  string(TOUPPER DEVSEL_WITH_${library} name)
  option(${name} "Define devsel::${library}, for <devsel/${library}.hpp>" OFF)
endforeach()

function(devsel_add_optional_target name)
  add_library(devsel::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(devsel::${name} INTERFACE ${ARGN})
endfunction()

# A library from conda needs the newer libstdc++ that lies beside it. Its include folder may also
# hide the system's <iconv.h>, which load_csv uses, behind that of a library of its own.
function(devsel_link_conda_runtime name library)
  get_target_property(file ${library} LOCATION)
  cmake_path(GET file PARENT_PATH folder)
  if(EXISTS ${folder}/../conda-meta)
    file(GLOB runtime ${folder}/libstdc++.so ${folder}/libiconv.so)
    target_link_libraries(devsel::${name} INTERFACE ${runtime})
  endif()
endfunction()

if(DEVSEL_WITH_EIGEN)
  find_package(Eigen3 REQUIRED NO_MODULE)
  devsel_add_optional_target(eigen Eigen3::Eigen)
endif()

if(DEVSEL_WITH_OPENCV)
  # Debian has OpenCV's CMake files only in the package that brings every module.
  find_path(DEVSEL_OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
  find_library(DEVSEL_OPENCV_LIBRARY NAMES opencv_core opencv_world REQUIRED)
  devsel_add_optional_target(opencv ${DEVSEL_OPENCV_LIBRARY})
  target_include_directories(devsel::opencv INTERFACE ${DEVSEL_OPENCV_INCLUDE_DIR})
endif()

if(DEVSEL_WITH_IMAGE)
  find_package(JPEG REQUIRED)
  find_package(PNG 1.6 REQUIRED)
  devsel_add_optional_target(image JPEG::JPEG PNG::PNG)
endif()

if(DEVSEL_WITH_PARQUET)
  find_package(Arrow REQUIRED)
  find_package(Parquet REQUIRED)
  devsel_add_optional_target(parquet Parquet::parquet_shared Arrow::arrow_shared)
  devsel_link_conda_runtime(parquet Parquet::parquet_shared)
endif()

if(DEVSEL_WITH_XGBOOST)
  find_package(xgboost 3 REQUIRED)
  devsel_add_optional_target(xgboost xgboost::xgboost)
  devsel_link_conda_runtime(xgboost xgboost::xgboost)
endif()
