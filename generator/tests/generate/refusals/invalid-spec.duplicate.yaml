{"openapi": "3.1.0",
 "paths": {"/things": {"get": {"summary": "One",
                               "summary": "Another"}}}}
