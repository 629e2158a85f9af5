# Each case has the query parameters and the reply of a GET, and the paging that follows.
# `string`, `integer`, `boolean` and `things` stand for schemas, and a plain mapping for an object.
- query: {cursor: string, limit: {type: integer, maximum: 100}}
  reply: {results: things, warnings: things, meta: {next_cursor: string}}
  paging: {argument: cursor, items: results, style: cursor, next: meta.next_cursor, size: limit, maxSize: 100}
- query: {pageToken: string}
  reply: {things: things, regions: things, nextPageToken: string, pageToken: string}
  paging: {argument: pageToken, items: things, style: cursor, next: nextPageToken}
- query: {continue: string}
  reply: {items: things, metadata: {continue: string}}
  paging: {argument: continue, items: items, style: cursor, next: metadata.continue}
- query: {page: string}
  reply: {data: things, has_more: boolean, next_page: string}
  paging: {argument: page, items: data, style: cursor, next: next_page, hasMore: has_more}
- query: {offset: integer}
  reply: {result: {points: things, next_page_offset: integer}}
  paging: {argument: offset, items: result.points, style: cursor, next: result.next_page_offset}
- query: {offset: string}
  reply: {records: things, offset: string}
  paging: {argument: offset, items: records, style: cursor, next: offset}
- query: {page: integer}
  reply: {_embedded: {things: things}, _links: {next: {href: string}}}
  paging: {argument: page, items: _embedded.things, style: cursor, next: _links.next.href}
- query: {page: integer}
  reply: things
  headers: [Link]
  paging: {argument: page, items: ., style: link}
- query: {cursor: string}
  reply: things
  headers: [X-Next-Cursor]
  paging: {argument: cursor, items: ., style: header, header: X-Next-Cursor}
- query: {starting_after: string}
  reply: {data: things, has_more: boolean}
  paging: {argument: starting_after, items: data, style: item, field: id, hasMore: has_more}
- query: {cursor: string}
  reply: {type: array, items: {properties: {cursor: {type: string}}}}
  paging: {argument: cursor, items: ., style: item, field: cursor}
- query: {page: integer}
  reply: {things: things, total_pages: integer, count: integer}
  paging: {argument: page, items: things, style: page, first: 1, totalPages: total_pages}
- query: {page: {type: integer, description: Zero-based.}}
  reply: {content: things, last: boolean}
  paging: {argument: page, items: content, style: page, first: 0, isLast: last}
- query: {startIndex: {type: integer, default: 1}}
  reply: {Resources: things, totalResults: integer}
  paging: {argument: startIndex, items: Resources, style: offset, first: 1, total: totalResults}
- query: {offset: integer, marker: string}
  reply: {entries: things, next_marker: string, total_count: integer}
  paging: {argument: offset, items: entries, style: offset, total: total_count}
- query: {page: integer, per_page: integer}
  reply: {id: string, tags: things}
  paging: {argument: page, items: ., style: page, first: 1, size: per_page}

# Nothing is guessed.
- {query: {page: integer}, reply: {id: string, tags: things}}
- {query: {cursor: string}, reply: things}
- {query: {page: string}, reply: things}
- {query: {before: string, after: string}, reply: things}
- {query: {offset: integer}, reply: {cats: things, dogs: things}}
- {query: {offset: {type: integer, description: Seconds from UTC.}}, reply: things}
- {query: {from: string, to: string}, reply: {logs: things, nextFrom: string, nextTo: string}}

# The config.
- query: {page: integer}
  reply: things
  config: "false"
- query: {page: integer}
  reply: {things: things, total: integer}
  config: "{ first = 0, total = false }"
  paging: {argument: page, items: things, style: page, first: 0}
- query: {offset: integer}
  reply: {cats: things, dogs: things, total: integer}
  config: "{ items = 'dogs' }"
  paging: {argument: offset, items: dogs, style: offset, total: total}
- query: {cursor: string, limit: integer}
  reply: things
  config: "{ style = 'link', max_size = 50 }"
  paging: {argument: cursor, items: ., style: link, size: limit, maxSize: 50}
- query: {from: string}
  reply: {rows: things, upto: string}
  config: "{ argument = 'from', next = 'upto' }"
  paging: {argument: from, items: rows, style: cursor, next: upto}
- {query: {page: integer}, reply: things, config: "{ frist = 0 }", refusal: "unknown key `frist`"}
- {query: {page: integer}, reply: things, config: "{ size = 'n' }", refusal: "no argument `n`"}
- {query: {page: integer}, reply: {things: things}, config: "{ next = 'n' }", refusal: "reply has no `n`"}
- {query: {cursor: string}, reply: things, config: "{}", refusal: "missing field `style`"}
