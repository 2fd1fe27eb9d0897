# Builds the fixed part of the OpenAPI document into the API, in the order that it is merged.
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

set(parts service graphs programs variables tables kserve tensors)
list(TRANSFORM parts REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/fixed/\\0.json")
embed_files(api openapi_fixed ${parts})
embed_files(api openapi_op ${CMAKE_CURRENT_LIST_DIR}/op.json)
