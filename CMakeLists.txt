cmake_minimum_required(VERSION 3.16)
project(ssi_tdt_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Track.msg msg/TrackArray.msg srv/InitTrack.srv srv/Profile.srv srv/TrackId.srv
  action/Follow.action
  DEPENDENCIES builtin_interfaces sensor_msgs std_msgs)

# rosidl has already made a Python package of this name, so ament_python_install_package would
# clash with it. Our modules go in beside the generated ones, under its __init__.py.
ament_get_python_install_dir(python_dir)
foreach(layer camera cli evaluation harness interface learning loops networks nodes recordings runtime scenes tracking)
  install(DIRECTORY ${PROJECT_NAME}/${layer} DESTINATION ${python_dir}/${PROJECT_NAME}
    PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE PATTERN "*.msg" EXCLUDE)
endforeach()
# The source tree has a link there, which would lead nowhere once installed.
install(FILES msg/Track.msg DESTINATION ${python_dir}/${PROJECT_NAME}/recordings)
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_NAME}/[a-z]*.py)
install(FILES ${modules} DESTINATION ${python_dir}/${PROJECT_NAME})

find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
set(compiled ${CMAKE_CURRENT_BINARY_DIR}/compiled)
add_custom_target(loops ALL
  COMMAND ${CMAKE_COMMAND} -E env SSI_TDT_BUILD_DIR=${compiled} CC=${CMAKE_C_COMPILER}
    ${Python3_EXECUTABLE} -B setup.py build_ext --build-lib ${compiled}/lib --build-temp ${compiled}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
install(DIRECTORY ${compiled}/lib/${PROJECT_NAME}/_built DESTINATION ${python_dir}/${PROJECT_NAME})

install(PROGRAMS scripts/tracker_node scripts/follower_node scripts/handover_node scripts/ssi-tdt
  DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/ssi-tdt DESTINATION bin)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
