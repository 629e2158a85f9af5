# One of each thing that is hard to type or to send. The tests compile and run what it generates.
openapi: 3.1.0
info: {title: Observatory, version: "1"}
servers: [{url: "https://sky.example/v1"}]
paths:
  /styles/{plain}/{dots}/{pairs}/{file}:
    get:
      operationId: styles
      parameters:
        - {name: plain, in: path, required: true, schema: {type: string}}
        - {name: dots, in: path, required: true, style: label, explode: true, schema: {$ref: "#/components/schemas/Words"}}
        - {name: pairs, in: path, required: true, style: matrix, explode: true, schema: {$ref: "#/components/schemas/Point"}}
        - {name: file, in: path, required: true, x-multi-segment: true, schema: {type: string}}
        - {name: each, in: query, schema: {$ref: "#/components/schemas/Words"}}
        - {name: commas, in: query, explode: false, schema: {$ref: "#/components/schemas/Words"}}
        - {name: pipes, in: query, style: pipeDelimited, schema: {$ref: "#/components/schemas/Words"}}
        - {name: spaces, in: query, style: spaceDelimited, schema: {$ref: "#/components/schemas/Words"}}
        - {name: point, in: query, explode: false, schema: {$ref: "#/components/schemas/Point"}}
        - {name: deep, in: query, style: deepObject, schema: {type: object}}
        - {name: raw, in: query, allowReserved: true, schema: {type: string}}
        - {name: "page[size]", in: query, schema: {type: integer, default: 10}}
        - {name: json, in: query, content: {application/json: {schema: {$ref: "#/components/schemas/Point"}}}}
        - {name: X-Bands, in: header, schema: {$ref: "#/components/schemas/Words"}}
        - {name: Host, in: header, schema: {type: string}}
        - {name: dome, in: cookie, schema: {type: string}}
        - {name: seat, in: cookie, style: cookie, schema: {type: string}}
  /plates?format=fits#upload:
    post:
      operationId: uploadPlate
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object}}
          multipart/form-data:
            schema:
              type: object
              properties:
                image: {contentMediaType: image/*}
                centre: {$ref: "#/components/schemas/Point"}
                labels: {$ref: "#/components/schemas/Words"}
  /plates/raw:
    put:
      operationId: replacePlate
      requestBody: {required: true, content: {image/gif: {}, image/png: {}}}
  /plates/index:
    put:
      operationId: indexPlates
      requestBody:
        content:
          application/xml:
            schema:
              xml: {name: index, namespace: "urn:sky"}
              properties:
                plates: {type: array, xml: {wrapped: true}, items: {type: integer, xml: {name: plate}}}
  /plates/notes:
    post:
      operationId: annotatePlate
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                centre: {$ref: "#/components/schemas/Point"}
                labels: {$ref: "#/components/schemas/Words"}
                notes: {type: string}
                scans: {type: array, items: {type: string, format: binary}}
            encoding:
              centre: {contentType: application/geo+json}
              labels: {explode: false}
              notes: {contentType: "text/*, text/markdown"}
              scans: {contentType: image/*}
  /log:
    get:
      operationId: searchLog
      parameters:
        - name: near
          in: querystring
          content: {application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Point"}}}
    put:
      operationId: replaceLog
      requestBody: {required: true, content: {text/csv: {}}}
    patch:
      operationId: signLog
      requestBody:
        content: {application/json: {schema: {properties: {by: {type: string}, seal: {}}}}}
    post:
      operationId: appendLog
      requestBody:
        content: {application/jsonl: {itemSchema: {$ref: "#/components/schemas/Point"}}}
  /bookings:
    post:
      operationId: book
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [night]
              properties:
                night: {type: string}
                guests: {type: array, items: {type: object, properties: {name: {type: string}}}}
                centre: {$ref: "#/components/schemas/Point"}
            encoding:
              guests: {style: deepObject}
  /names:
    post:
      operationId: request
      summary: Ends */ a comment, and links [nowhere] to <b>
      description: |
        1. An item
        that goes on lazily

        ```
        compile_error!("a description must never run");
        ```
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                type: {$ref: "#/components/schemas/Option"}
                self: {enum: ["+1", "-1", "", a-b, a_b, Self, "1.2", "12", 彗星]}
                new: {type: boolean}
                fooBar: {type: integer}
                foo_bar: {type: string}
                2mass: {type: object, properties: {extra: {type: string}, "@id": {type: string}, id: {type: integer}}}
  /values:
    post:
      operationId: saveValues
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [seen]
              properties:
                seen: {type: [string, "null"]}
                note: {type: [string, "null"], maxLength: 8}
                count: {type: integer}
                serial: {type: integer, format: uint64, minimum: 0}
                flux: {type: number}
                anything: {}
                either: {type: [string, integer, array], items: {type: boolean}}
                pair: {type: array, prefixItems: [{type: integer}, {enum: [J, K]}], items: false}
                fluxes: {type: object, additionalProperties: {type: [number, "null"]}}
                centre: {anyOf: [{$ref: "#/components/schemas/Point"}, {type: "null"}]}
                target: {$ref: "#/components/schemas/Target"}
                filter: {$ref: "#/components/schemas/Filter"}
                a_name_so_long_that_the_formatter_has_to_wrap_its_type:
                  type: object
                  required: [another_name_that_is_long_enough]
                  properties: {another_name_that_is_long_enough: {items: {enum: [a]}}}
                  additionalProperties:
                    oneOf: [{title: A branch with a title long enough, enum: [a]}, {type: integer}]
                nest: {$ref: "#/components/schemas/Nest"}
                overlap:
                  oneOf:
                    - {type: object, properties: {a: {type: integer}}, additionalProperties: false}
                    - {type: object, properties: {a: {type: number}, b: {type: string}}}
  /nights/{site}/{night}/merges:
    post:
      operationId: mergeExposures
      deprecated: true
      parameters:
        - {name: night, in: path, required: true, schema: {type: string, format: date}}
        - {name: site, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [keep, duplicate]
              properties:
                keep: {type: string, format: uuid, description: The exposure that stays.}
                duplicate: {type: string, format: uuid}
                at: {type: [string, "null"], format: date-time}
                quietly: {type: boolean, deprecated: true}
  # The runtime's tests of arguments call these two.
  /drawings:
    post:
      operationId: draw
      requestBody:
        required: true
        content:
          application/json:
            schema:
              additionalProperties: false
              dependentRequired: {street: [city]}
              properties:
                name: {type: string, minLength: 2, pattern: "^[a-z{]"}
                count: {type: integer, minimum: 1, maximum: 9007199254740999}
                ratio: {type: number, exclusiveMaximum: 1.0e+30}
                dryRun: {type: boolean}
                note: {type: [string, "null"]}
                limit: {anyOf: [{type: integer}, {type: "null"}]}
                size: {anyOf: [{enum: [auto]}, {type: integer}]}
                id: {anyOf: [{type: integer}, {type: string}]}
                grade: {enum: [1, 2]}
                colour: {type: string, enum: [red, green, blue, cyan, black, white]}
                labels: {additionalProperties: {type: string}}
                nothing: {type: object, additionalProperties: false}
                anything: {}
                street: {type: string}
                city: {type: string}
                shapes:
                  items:
                    oneOf:
                      - title: Circle
                        required: [kind, radius]
                        properties: {kind: {const: circle}, radius: {type: integer}, label: {type: string}}
                      - title: Square
                        required: [kind, side]
                        properties: {kind: {const: square}, side: {type: integer}, label: {type: string}}
                contact:
                  anyOf:
                    - title: Email
                      required: [address]
                      additionalProperties: false
                      properties: {address: {type: string}, urgent: {type: boolean}}
                    - title: Phone
                      required: [number]
                      additionalProperties: false
                      properties: {number: {type: string}, urgent: {type: boolean}}
                tree: {$ref: "#/components/schemas/Tree"}
  /drawings/blocks:
    post:
      operationId: stack
      requestBody:
        required: true
        content:
          application/json:
            schema: {properties: {block: {$ref: "#/components/schemas/Block"}}}
components:
  schemas:
    Words: {type: array, items: {type: string}}
    Point:
      type: object
      properties: {dec: {type: number}, ra: {type: number}}
      additionalProperties: false
    Option: {type: object, properties: {some: {type: string}}}
    Target:
      type: object
      required: [kind, id]
      properties: {id: {type: string, readOnly: true}, kind: {type: string}}
      discriminator: {propertyName: kind, mapping: {star: Star}}
      oneOf: [{$ref: "#/components/schemas/Star"}, {$ref: "#/components/schemas/Comet"}]
    Star:
      allOf:
        - $ref: "#/components/schemas/Target"
        - {required: [magnitude], properties: {magnitude: {type: number}}}
    Comet:
      allOf:
        - $ref: "#/components/schemas/Target"
        - {properties: {period: {type: integer}}}
    Filter:
      type: object
      properties:
        band: {enum: [U, B, V, null]}
        not: {$ref: "#/components/schemas/Filter"}
        all: {type: array, items: {$ref: "#/components/schemas/Filter"}}
    Nest: {type: array, items: {$ref: "#/components/schemas/Nest"}}
    Tree:
      required: [size]
      additionalProperties: false
      properties: {size: {type: integer}, left: {$ref: "#/components/schemas/Tree"}}
    Block:
      oneOf:
        - required: [kind]
          properties: {children: {items: {$ref: "#/components/schemas/Block"}}, kind: {const: row}}
        - required: [kind]
          properties: {children: {items: {$ref: "#/components/schemas/Block"}}, kind: {const: column}}
