paths:
  /things/{id}:
    get:
      operationId: getThing
      parameters:
        - {name: id, in: path}
        - {name: id, in: query}
        - {name: Date, in: query}
        - {name: Date<, in: query}
        - {name: 名前, in: query}
