add_layer(core)
target_link_libraries(core PUBLIC Threads::Threads m)
