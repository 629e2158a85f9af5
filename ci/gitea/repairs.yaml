overlay: 1.1.0
info: {title: Repairs to Gitea's spec, version: "1"}
actions:
  # The contents of a directory come as a list, which the spec says in prose alone.
  - target: $.responses.ContentsResponse.schema['$ref']
    remove: true
  - target: $.responses.ContentsResponse.schema
    update:
      oneOf:
        - $ref: "#/definitions/ContentsResponse"
        - {type: array, items: {$ref: "#/definitions/ContentsResponse"}}
