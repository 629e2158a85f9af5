# What is expected to fail under protocol 2025-11-25, and why. Every other check must pass.
server:
  # Capabilities that the server doesn't declare.
  - completion-complete # completions
  - logging-set-level # logging
  - tools-call-with-logging # logging
  - prompts-list # prompts
  - prompts-get-simple # prompts
  - prompts-get-with-args # prompts
  - prompts-get-embedded-resource # prompts
  - prompts-get-with-image # prompts
  - resources-list # resources
  - resources-read-text # resources
  - resources-read-binary # resources
  - resources-templates-read # resources
  - resources-subscribe # resources
  - resources-unsubscribe # resources

  # Sessions, which are optional and which a stateless server doesn't offer. Both only warn.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
  - server-sse-polling:server-sse-polling-session

  # The suite's own fixture tools, which the toolbox doesn't have.
  - tools-call-simple-text # test_simple_text
  - tools-call-image # test_image_content
  - tools-call-audio # test_audio_content
  - tools-call-embedded-resource # test_embedded_resource
  - tools-call-mixed-content # test_multiple_content_types
  - tools-call-error # test_error_handling
  - tools-call-with-progress # test_tool_with_progress
  - tools-call-sampling # test_sampling
  - tools-call-elicitation # test_elicitation
  - elicitation-sep1034-defaults # test_elicitation_sep1034_defaults
  - elicitation-sep1330-enums # test_elicitation_sep1330_enums
  - json-schema-2020-12 # json_schema_2020_12_tool
