# What is expected to fail under protocol 2026-07-28, and why. Every other check must pass.
server:
  # Capabilities that the server doesn't declare.
  - completion-complete # completions
  - prompts-list # prompts
  - prompts-get-simple # prompts
  - prompts-get-with-args # prompts
  - prompts-get-embedded-resource # prompts
  - prompts-get-with-image # prompts
  - input-required-result-non-tool-request # prompts
  - caching:sep-2549-prompts-list-caching-hints # prompts
  - resources-list # resources
  - resources-read-text # resources
  - resources-read-binary # resources
  - resources-templates-read # resources
  - sep-2164-resource-not-found # resources
  - caching:sep-2549-resources-list-caching-hints # resources
  - caching:sep-2549-resources-templates-list-caching-hints # resources

  # The suite's own fixture tools, which the toolbox doesn't have.
  - tools-call-simple-text # test_simple_text
  - tools-call-image # test_image_content
  - tools-call-audio # test_audio_content
  - tools-call-embedded-resource # test_embedded_resource
  - tools-call-mixed-content # test_multiple_content_types
  - tools-call-error # test_error_handling
  - tools-call-with-progress # test_tool_with_progress
  - json-schema-2020-12 # json_schema_2020_12_tool
  - http-custom-header-server-validation # a tool with x-mcp-header
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream # test_streaming_elicitation
  - server-stateless:sep-2575-server-no-log-without-loglevel # test_logging_tool
  - input-required-result-basic-elicitation # test_input_required_result_*, as are the next nine
  - input-required-result-basic-list-roots
  - input-required-result-basic-sampling
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - input-required-result-missing-input-response
  - input-required-result-multi-round
  - input-required-result-multiple-input-requests
  - input-required-result-request-state
  - input-required-result-result-type

  # These need fixture tools too, but the rules hold for the server's own questions: an undeclared
  # capability is error -32021 with HTTP 400, and a damaged state is -32602. `cargo test` checks both.
  - server-stateless:sep-2575-server-rejects-undeclared-capability # test_missing_capability
  - server-stateless:sep-2575-missing-capability-http-400 # test_missing_capability
  - input-required-result-tampered-state # test_input_required_result_tampered_state
