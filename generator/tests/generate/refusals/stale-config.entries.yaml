paths:
  /things:
    get: {operationId: listThings, parameters: [{name: limit, in: query}]}
--- config
recursive = ["Tree"]
exclude.paths = ["/admin/**"]

[toolsets.things]
tags = ["things", "widgets"]

[tools.listThing]
pinned = true

[tools.listThings.arguments.limt]
hide = true
