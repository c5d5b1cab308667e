openapi: 3.1.0
info:
  title: Cantabile
  description: Translates English songs into Mandarin that can be sung to the same melody, and Chinese dialogue into English
  license:
    name: Apache-2.0 AND CC-BY-SA-4.0
    identifier: Apache-2.0 AND CC-BY-SA-4.0
  version: 0.1.0
paths:
  /health:
    get:
      tags:
      - status
      summary: Whether the process is alive
      operationId: health
      responses:
        '200':
          description: Alive
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Status'
  /info:
    get:
      tags:
      - status
      summary: The version, device, limits and models
      operationId: info
      responses:
        '200':
          description: What is running
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Info'
  /metrics:
    get:
      tags:
      - status
      summary: Prometheus metrics
      operationId: metrics
      responses:
        '200':
          description: Prometheus's text format
          content:
            text/plain:
              schema:
                type: string
  /openapi.yaml:
    get:
      tags: []
      summary: This document
      operationId: openapi
      responses:
        '200':
          description: OpenAPI 3.1
          content:
            application/yaml: {}
  /ready:
    get:
      tags:
      - status
      summary: Whether the service can translate
      operationId: ready
      responses:
        '200':
          description: Ready
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Status'
        '503':
          description: Stopping, or no worker's model runs
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
  /score:
    post:
      tags:
      - lines
      summary: Score your own Mandarin
      description: Reads the lines and judges them against their melodies. No model runs.
      operationId: score
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScoreRequest'
        required: true
      responses:
        '200':
          description: The lines, in order
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Answer'
        '400':
          description: The body cannot be read
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '401':
          description: API keys are configured, and the key is missing or wrong
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '408':
          description: The body arrived too slowly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '413':
          description: Past one of the limits in /info
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '422':
          description: Readable, but not valid
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '429':
          description: The queue is full; see Retry-After
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '500':
          description: A fault inside the service
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '503':
          description: Not ready, or stopping
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '504':
          description: The deadline passed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
      security:
      - {}
      - key: []
  /songs/read:
    post:
      tags:
      - songs
      summary: Read a song file
      description: Takes MusicXML, MIDI, ABC, UltraStar, USTX or UST, and tells which from the content. The lines are ready for `/translate`.
      operationId: read
      parameters:
      - name: part
        in: query
        description: Only this sung part, by its name or its number from 1
        required: false
        schema:
          type: string
      - name: verse
        in: query
        description: Only the verse with this label
        required: false
        schema:
          type: string
      - name: tune
        in: query
        description: 'The X: number of a tune in an ABC tune book'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: format
        in: query
        description: The format to write, if not the file's own
        required: false
        schema:
          type: string
          enum:
          - musicxml
          - mxl
          - midi
          - abc
          - ultrastar
          - ustx
          - ust
          - text
          - json
      - name: pinyin
        in: query
        description: Add a line of pinyin, where the format can hold it
        required: false
        schema:
          type: boolean
      - name: keep_original
        in: query
        description: Keep the English beside the Mandarin, where the format can hold it
        required: false
        schema:
          type: boolean
      - name: assignment
        in: query
        description: A character for each syllable (the default), or for each note
        required: false
        schema:
          type: string
          description: '`syllable`: a character for each group of notes. `note`: a character for each note.'
          enum:
          - syllable
          - note
      - name: preset
        in: query
        description: How far tones may outweigh meaning; the default is balanced
        required: false
        schema:
          type: string
          description: '`plain`: length only. `balanced`: sense first. `strict`: tones first. `paper`: GagaST''s own weights.'
          enum:
          - plain
          - balanced
          - strict
          - paper
      - name: weights.inter
        in: query
        description: Replaces the preset's weight on the moves between syllables
        required: false
        schema:
          type: number
          format: float
      - name: weights.intra
        in: query
        description: Replaces the preset's weight on melismas
        required: false
        schema:
          type: number
          format: float
      - name: weights.rest
        in: query
        description: Replaces the preset's weight on rests
        required: false
        schema:
          type: number
          format: float
      - name: beam
        in: query
        description: How many candidates the search keeps for a line; the default is 10, or 5 for subtitles
        required: false
        schema:
          type: integer
          minimum: 0
      - name: alternatives
        in: query
        description: Further candidates for each line, which the json format gives
        required: false
        schema:
          type: integer
          minimum: 0
      - name: rhyme
        in: query
        description: off (the default), auto for where the English rhymes, or a scheme such as AABB, which starts anew in each verse
        required: false
        schema:
          type: string
      - name: glossary
        in: query
        description: 'Fixed wording, as a JSON object such as {"Grace": "格蕾丝"}'
        required: false
        schema:
          type: string
      - name: script
        in: query
        description: The characters to write; the default is simplified
        required: false
        schema:
          type: string
          description: '`traditional` uses the character forms of Taiwan.'
          enum:
          - simplified
          - traditional
      - name: gloss
        in: query
        description: Add what each line's Mandarin says, in English, to the text and json formats
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: A file, as it is on disk.
        required: true
      responses:
        '200':
          description: The sung parts
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SongAnswer'
        '400':
          description: The body cannot be read
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '401':
          description: API keys are configured, and the key is missing or wrong
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '408':
          description: The body arrived too slowly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '413':
          description: Past one of the limits in /info
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '422':
          description: Readable, but not valid
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '429':
          description: The queue is full; see Retry-After
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '500':
          description: A fault inside the service
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '503':
          description: Not ready, or stopping
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '504':
          description: The deadline passed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
      security:
      - {}
      - key: []
  /songs/translate:
    post:
      tags:
      - songs
      summary: Translate a song file
      description: Answers the same file with Mandarin on its notes. The header `Cantabile-Warnings` holds any warnings, as a JSON list.
      operationId: translate_file
      parameters:
      - name: part
        in: query
        description: Only this sung part, by its name or its number from 1
        required: false
        schema:
          type: string
      - name: verse
        in: query
        description: Only the verse with this label
        required: false
        schema:
          type: string
      - name: tune
        in: query
        description: 'The X: number of a tune in an ABC tune book'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: format
        in: query
        description: The format to write, if not the file's own
        required: false
        schema:
          type: string
          enum:
          - musicxml
          - mxl
          - midi
          - abc
          - ultrastar
          - ustx
          - ust
          - text
          - json
      - name: pinyin
        in: query
        description: Add a line of pinyin, where the format can hold it
        required: false
        schema:
          type: boolean
      - name: keep_original
        in: query
        description: Keep the English beside the Mandarin, where the format can hold it
        required: false
        schema:
          type: boolean
      - name: assignment
        in: query
        description: A character for each syllable (the default), or for each note
        required: false
        schema:
          type: string
          description: '`syllable`: a character for each group of notes. `note`: a character for each note.'
          enum:
          - syllable
          - note
      - name: preset
        in: query
        description: How far tones may outweigh meaning; the default is balanced
        required: false
        schema:
          type: string
          description: '`plain`: length only. `balanced`: sense first. `strict`: tones first. `paper`: GagaST''s own weights.'
          enum:
          - plain
          - balanced
          - strict
          - paper
      - name: weights.inter
        in: query
        description: Replaces the preset's weight on the moves between syllables
        required: false
        schema:
          type: number
          format: float
      - name: weights.intra
        in: query
        description: Replaces the preset's weight on melismas
        required: false
        schema:
          type: number
          format: float
      - name: weights.rest
        in: query
        description: Replaces the preset's weight on rests
        required: false
        schema:
          type: number
          format: float
      - name: beam
        in: query
        description: How many candidates the search keeps for a line; the default is 10, or 5 for subtitles
        required: false
        schema:
          type: integer
          minimum: 0
      - name: alternatives
        in: query
        description: Further candidates for each line, which the json format gives
        required: false
        schema:
          type: integer
          minimum: 0
      - name: rhyme
        in: query
        description: off (the default), auto for where the English rhymes, or a scheme such as AABB, which starts anew in each verse
        required: false
        schema:
          type: string
      - name: glossary
        in: query
        description: 'Fixed wording, as a JSON object such as {"Grace": "格蕾丝"}'
        required: false
        schema:
          type: string
      - name: script
        in: query
        description: The characters to write; the default is simplified
        required: false
        schema:
          type: string
          description: '`traditional` uses the character forms of Taiwan.'
          enum:
          - simplified
          - traditional
      - name: gloss
        in: query
        description: Add what each line's Mandarin says, in English, to the text and json formats
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: A file, as it is on disk.
        required: true
      responses:
        '200':
          description: The translated file
          content:
            '*/*':
              schema:
                type: string
                format: binary
                description: A file, as it is on disk.
        '400':
          description: The body cannot be read
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '401':
          description: API keys are configured, and the key is missing or wrong
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '408':
          description: The body arrived too slowly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '413':
          description: Past one of the limits in /info
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '422':
          description: Readable, but not valid
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '429':
          description: The queue is full; see Retry-After
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '500':
          description: A fault inside the service
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '503':
          description: Not ready, or stopping
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '504':
          description: The deadline passed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
      security:
      - {}
      - key: []
  /songs/write:
    post:
      tags:
      - songs
      summary: Put your own words into a song file
      operationId: write
      parameters:
      - name: part
        in: query
        description: Only this sung part, by its name or its number from 1
        required: false
        schema:
          type: string
      - name: verse
        in: query
        description: Only the verse with this label
        required: false
        schema:
          type: string
      - name: tune
        in: query
        description: 'The X: number of a tune in an ABC tune book'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: format
        in: query
        description: The format to write, if not the file's own
        required: false
        schema:
          type: string
          enum:
          - musicxml
          - mxl
          - midi
          - abc
          - ultrastar
          - ustx
          - ust
          - text
          - json
      - name: pinyin
        in: query
        description: Add a line of pinyin, where the format can hold it
        required: false
        schema:
          type: boolean
      - name: keep_original
        in: query
        description: Keep the English beside the Mandarin, where the format can hold it
        required: false
        schema:
          type: boolean
      - name: assignment
        in: query
        description: A character for each syllable (the default), or for each note
        required: false
        schema:
          type: string
          description: '`syllable`: a character for each group of notes. `note`: a character for each note.'
          enum:
          - syllable
          - note
      - name: preset
        in: query
        description: How far tones may outweigh meaning; the default is balanced
        required: false
        schema:
          type: string
          description: '`plain`: length only. `balanced`: sense first. `strict`: tones first. `paper`: GagaST''s own weights.'
          enum:
          - plain
          - balanced
          - strict
          - paper
      - name: weights.inter
        in: query
        description: Replaces the preset's weight on the moves between syllables
        required: false
        schema:
          type: number
          format: float
      - name: weights.intra
        in: query
        description: Replaces the preset's weight on melismas
        required: false
        schema:
          type: number
          format: float
      - name: weights.rest
        in: query
        description: Replaces the preset's weight on rests
        required: false
        schema:
          type: number
          format: float
      - name: beam
        in: query
        description: How many candidates the search keeps for a line; the default is 10, or 5 for subtitles
        required: false
        schema:
          type: integer
          minimum: 0
      - name: alternatives
        in: query
        description: Further candidates for each line, which the json format gives
        required: false
        schema:
          type: integer
          minimum: 0
      - name: rhyme
        in: query
        description: off (the default), auto for where the English rhymes, or a scheme such as AABB, which starts anew in each verse
        required: false
        schema:
          type: string
      - name: glossary
        in: query
        description: 'Fixed wording, as a JSON object such as {"Grace": "格蕾丝"}'
        required: false
        schema:
          type: string
      - name: script
        in: query
        description: The characters to write; the default is simplified
        required: false
        schema:
          type: string
          description: '`traditional` uses the character forms of Taiwan.'
          enum:
          - simplified
          - traditional
      - name: gloss
        in: query
        description: Add what each line's Mandarin says, in English, to the text and json formats
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              - lines
              properties:
                file:
                  type: string
                  format: binary
                lines:
                  type: string
                  description: 'A JSON list with an item for each line that `/songs/read` gives: its Mandarin, or an object with `translation`.'
        required: true
      responses:
        '200':
          description: The file with those words
          content:
            '*/*':
              schema:
                type: string
                format: binary
                description: A file, as it is on disk.
        '400':
          description: The body cannot be read
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '401':
          description: API keys are configured, and the key is missing or wrong
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '408':
          description: The body arrived too slowly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '413':
          description: Past one of the limits in /info
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '422':
          description: Readable, but not valid
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '429':
          description: The queue is full; see Retry-After
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '500':
          description: A fault inside the service
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '503':
          description: Not ready, or stopping
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '504':
          description: The deadline passed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
      security:
      - {}
      - key: []
  /subtitles/translate:
    post:
      tags:
      - subtitles
      summary: Translate subtitles
      description: Takes SRT or WebVTT in Chinese, and answers the same file in English, as UTF-8. Earlier cues are each one's context.
      operationId: translate_subtitles
      parameters:
      - name: bilingual
        in: query
        description: Keep the Chinese, with the English under it
        required: false
        schema:
          type: boolean
      - name: context_window
        in: query
        description: How many earlier turns each one sees; the default is 2
        required: false
        schema:
          type: integer
          minimum: 0
      - name: encoding
        in: query
        description: The file's encoding, such as gbk or big5, if it is too short to tell
        required: false
        schema:
          type: string
      - name: beam
        in: query
        description: How many candidates the search keeps; the default is 5
        required: false
        schema:
          type: integer
          minimum: 1
      - name: format
        in: query
        description: '`json` answers each turn as `/translate` does, with the file''s text in `file`'
        required: false
        schema:
          type: string
          enum:
          - json
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: A file, as it is on disk.
        required: true
      responses:
        '200':
          description: The translated file
          content:
            '*/*':
              schema:
                type: string
                format: binary
                description: A file, as it is on disk.
        '400':
          description: The body cannot be read
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '401':
          description: API keys are configured, and the key is missing or wrong
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '408':
          description: The body arrived too slowly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '413':
          description: Past one of the limits in /info
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '422':
          description: Readable, but not valid
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '429':
          description: The queue is full; see Retry-After
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '500':
          description: A fault inside the service
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '503':
          description: Not ready, or stopping
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '504':
          description: The deadline passed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
      security:
      - {}
      - key: []
  /translate:
    post:
      tags:
      - lines
      summary: Translate song lines, or dialogue
      description: |-
        A song's line gets one Han character for each syllable of its melody, chosen so that tones and word breaks suit the
        notes. With `source: zh`, the lines are consecutive turns of speech, and their dropped pronouns are restored.
      operationId: translate
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TranslateRequest'
        required: true
      responses:
        '200':
          description: The lines, in order
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Translated'
        '400':
          description: The body cannot be read
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '401':
          description: API keys are configured, and the key is missing or wrong
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '408':
          description: The body arrived too slowly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '413':
          description: Past one of the limits in /info
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '422':
          description: Readable, but not valid
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '429':
          description: The queue is full; see Retry-After
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '500':
          description: A fault inside the service
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '503':
          description: Not ready, or stopping
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
        '504':
          description: The deadline passed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorBody'
      security:
      - {}
      - key: []
components:
  schemas:
    Answer:
      type: object
      required:
      - model
      - lines
      - scores
      properties:
        lines:
          type: array
          items:
            $ref: '#/components/schemas/LineAnswer'
        model:
          type:
          - string
          - 'null'
          description: The model's name. Null from `/score`, which runs none.
        scores:
          $ref: '#/components/schemas/FitScores'
          description: Over all the lines' syllables together.
    ApiError:
      type: object
      required:
      - code
      - message
      properties:
        code:
          $ref: '#/components/schemas/Code'
        message:
          type: string
          description: The cause, and how to mend it.
        path:
          type:
          - string
          - 'null'
          description: The field at fault, as in `lines[2].melody[0].durations`.
    Assignment:
      type: string
      description: '`syllable`: a character for each group of notes. `note`: a character for each note.'
      enum:
      - syllable
      - note
    Candidate:
      type: object
      required:
      - translation
      - syllables
      - scores
      properties:
        gloss:
          type:
          - string
          - 'null'
          description: What the Mandarin says, in English. It is there when `gloss` was asked for.
        rhyme:
          type:
          - string
          - 'null'
          description: Which of the thirteen rhyme classes the line ends in.
        scores:
          $ref: '#/components/schemas/LineScores'
        syllables:
          type: array
          items:
            $ref: '#/components/schemas/SyllableAnswer'
        translation:
          type: string
          description: One Han character for each syllable, but for glossary terms that are kept in English.
    Code:
      type: string
      enum:
      - unreadable
      - unauthorized
      - not_found
      - method_not_allowed
      - slow_body
      - too_large
      - invalid
      - queue_full
      - internal
      - unavailable
      - deadline_passed
    Device:
      type: string
      enum:
      - cpu
      - cuda
    DialogueAnswer:
      type: object
      required:
      - model
      - lines
      properties:
        file:
          type:
          - string
          - 'null'
          description: 'From `/subtitles/translate`: the translated file.'
        lines:
          type: array
          items:
            $ref: '#/components/schemas/TurnAnswer'
        model:
          type: string
    ErrorBody:
      type: object
      required:
      - error
      properties:
        error:
          $ref: '#/components/schemas/ApiError'
    FileLine:
      oneOf:
      - type: object
        required:
        - text
        - melody
        properties:
          english:
            type:
            - boolean
            - 'null'
            description: Given, as false, for a line in another language.
          melody:
            type: array
            items:
              $ref: '#/components/schemas/SungAnswer'
          text:
            type: string
      - $ref: '#/components/schemas/LineAnswer'
      description: A line as it was read, which `/translate` takes unchanged, or as it was translated.
    FitScores:
      type: object
      description: The share that fits, from 0 to 1. Null where nothing applies.
      required:
      - missed_rests
      properties:
        inter:
          type:
          - number
          - 'null'
          format: double
          description: Of all pairs of neighbouring syllables.
        inter_in_words:
          type:
          - number
          - 'null'
          format: double
          description: Of the pairs inside a word.
        intra:
          type:
          - number
          - 'null'
          format: double
          description: Of the melismas.
        missed_rests:
          type: integer
          format: int32
          description: The number of rests that split a word.
          minimum: 0
        rest:
          type:
          - number
          - 'null'
          format: double
          description: Of the rests inside a line.
    Fits:
      type: object
      description: Null where nothing applies.
      properties:
        inter:
          type:
          - boolean
          - 'null'
          description: Whether the move from the previous syllable suits the two tones.
        intra:
          type:
          - boolean
          - 'null'
          description: Whether the shape of a melisma suits the tone.
        rest:
          type:
          - boolean
          - 'null'
          description: Whether the rest before this syllable falls between words.
    Format:
      type: string
      enum:
      - musicxml
      - mxl
      - midi
      - abc
      - ultrastar
      - ustx
      - ust
      - text
      - json
    GroupRequest:
      type: object
      description: The notes that one syllable is sung on.
      required:
      - pitches
      - durations
      properties:
        durations:
          type: array
          items:
            type: number
            format: double
          description: One for each pitch, in quarter notes.
          minItems: 1
        lyric:
          type:
          - string
          - 'null'
          description: The English syllable. It is not used.
        pitched:
          type:
          - boolean
          - 'null'
          description: False for a spoken or rapped syllable, whose pitch asks nothing of the tones.
        pitches:
          type: array
          items:
            $ref: '#/components/schemas/PitchRequest'
          minItems: 1
        rest_before:
          type:
          - number
          - 'null'
          format: double
          description: The silence before the group, in quarter notes.
          minimum: 0
      additionalProperties: false
    Info:
      type: object
      required:
      - version
      - device
      - workers
      - limits
      - models
      properties:
        device:
          $ref: '#/components/schemas/Device'
        limits:
          $ref: '#/components/schemas/Limits'
        models:
          $ref: '#/components/schemas/Models'
        version:
          type: string
        workers:
          type: integer
          minimum: 0
    Language:
      type: string
      enum:
      - en
      - zh
    Limits:
      type: object
      properties:
        alternatives:
          type: integer
          default: 10
          minimum: 0
        beam:
          type: integer
          default: 32
          minimum: 0
        body_bytes:
          type: integer
          default: 16777216
          minimum: 0
        context_window:
          type: integer
          default: 16
          minimum: 0
        cues:
          type: integer
          default: 10000
          minimum: 0
        file_lines:
          type: integer
          default: 10000
          minimum: 0
        file_notes:
          type: integer
          default: 200000
          minimum: 0
        glossary_terms:
          type: integer
          default: 200
          minimum: 0
        held_bytes:
          type: integer
          default: 25165824
          minimum: 0
        line_characters:
          type: integer
          default: 500
          minimum: 0
        line_notes:
          type: integer
          default: 256
          minimum: 0
        line_syllables:
          type: integer
          default: 64
          minimum: 0
        lines:
          type: integer
          default: 512
          minimum: 0
        queued_lines:
          type: integer
          default: 2048
          minimum: 0
        unzipped_bytes:
          type: integer
          default: 67108864
          minimum: 0
      additionalProperties: false
    LineAnswer:
      allOf:
      - $ref: '#/components/schemas/Candidate'
      - type: object
        required:
        - text
        - alternatives
        - warnings
        properties:
          alternatives:
            type: array
            items:
              $ref: '#/components/schemas/Candidate'
          text:
            type: string
            description: The English, as it was sent.
          warnings:
            type: array
            items:
              type: string
    LineRequest:
      type: object
      required:
      - text
      properties:
        english:
          type:
          - boolean
          - 'null'
          description: False leaves the line untranslated, as `/songs/read` marks one in another language.
        locked:
          type:
          - string
          - 'null'
          description: Mandarin to keep, one character a syllable, with `_` where the service may choose.
        melody:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/GroupRequest'
          description: One group for each sung syllable.
        readings:
          type:
          - object
          - 'null'
          description: 'Pinyin for locked characters, by syllable index from 0, such as `{"2": "chang2"}`.'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        rhymes_with:
          type:
          - string
          - 'null'
          description: A character that the line's last one must rhyme with.
        syllables:
          type:
          - integer
          - 'null'
          description: The length wanted where there is no melody. The default is the English line's own.
          minimum: 0
        text:
          type: string
          description: One line of English, or one turn of Chinese. A blank one comes back blank.
      additionalProperties: false
    LineScores:
      allOf:
      - $ref: '#/components/schemas/FitScores'
      - type: object
        required:
        - length_error
        properties:
          length_error:
            type: integer
            format: int64
            description: Characters minus syllables.
          log_prob:
            type:
            - number
            - 'null'
            format: double
            description: The model's log-probability of the whole line, in nats, without penalties. Null where no model ran.
    ModelInfo:
      allOf:
      - $ref: '#/components/schemas/Shape'
      - type: object
        required:
        - name
        properties:
          name:
            type: string
    Models:
      type: object
      required:
      - song
      - dialogue
      properties:
        dialogue:
          $ref: '#/components/schemas/ModelInfo'
        song:
          $ref: '#/components/schemas/ModelInfo'
    PartAnswer:
      type: object
      required:
      - name
      - verses
      properties:
        name:
          type: string
        verses:
          type: array
          items:
            $ref: '#/components/schemas/VerseAnswer'
    PitchRequest:
      oneOf:
      - type: number
        format: double
      - type: string
      description: A MIDI number, or a name such as `F#4`.
    Preset:
      type: string
      description: '`plain`: length only. `balanced`: sense first. `strict`: tones first. `paper`: GagaST''s own weights.'
      enum:
      - plain
      - balanced
      - strict
      - paper
    ScoreLineRequest:
      type: object
      required:
      - translation
      properties:
        melody:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/GroupRequest'
          description: One group for each sung syllable. Only a blank line may leave it out.
        readings:
          type:
          - object
          - 'null'
          description: 'Your own pinyin, by syllable index from 0, such as `{"2": "chang2"}`.'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        text:
          type:
          - string
          - 'null'
          description: The English, which is only given back.
        translation:
          type: string
          description: Mandarin, in either script. Only Han characters take a syllable.
      additionalProperties: false
    ScoreRequest:
      type: object
      required:
      - lines
      properties:
        assignment:
          oneOf:
          - $ref: '#/components/schemas/Assignment'
          - type: 'null'
        glossary:
          type:
          - object
          - 'null'
          description: A term mapped to itself takes its English syllables in a line.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        lines:
          type: array
          items:
            $ref: '#/components/schemas/ScoreLineRequest'
          minItems: 1
      additionalProperties: false
      example:
        lines:
        - melody:
          - durations:
            - 1
            pitches:
            - C4
          - durations:
            - 2
            pitches:
            - G4
          translation: 月光
    Script:
      type: string
      description: '`traditional` uses the character forms of Taiwan.'
      enum:
      - simplified
      - traditional
    Shape:
      type: object
      required:
      - encoder_layers
      - decoder_layers
      - width
      - heads
      - feed_forward
      - source_vocabulary
      - target_vocabulary
      - source_positions
      properties:
        decoder_layers:
          type: integer
          minimum: 0
        encoder_layers:
          type: integer
          minimum: 0
        feed_forward:
          type: integer
          minimum: 0
        heads:
          type: integer
          minimum: 0
        source_positions:
          type: integer
          description: The most tokens that a source may have.
          minimum: 0
        source_vocabulary:
          type: integer
          minimum: 0
        target_vocabulary:
          type: integer
          minimum: 0
        width:
          type: integer
          minimum: 0
    SongAnswer:
      type: object
      description: A song file's sung parts, in score order.
      required:
      - format
      - parts
      - warnings
      properties:
        format:
          $ref: '#/components/schemas/Format'
        model:
          type:
          - string
          - 'null'
          description: Given when the lines were translated.
        parts:
          type: array
          items:
            $ref: '#/components/schemas/PartAnswer'
        title:
          type:
          - string
          - 'null'
        warnings:
          type: array
          items:
            type: string
    Status:
      type: object
      required:
      - status
      properties:
        status:
          type: string
    SungAnswer:
      type: object
      required:
      - lyric
      - pitches
      - durations
      - rest_before
      properties:
        durations:
          type: array
          items:
            type: number
            format: double
        lyric:
          type: string
        pitched:
          type:
          - boolean
          - 'null'
          description: Given, as false, for a spoken or rapped syllable.
        pitches:
          type: array
          items:
            type: integer
            format: int32
            minimum: 0
        rest_before:
          type: number
          format: double
    SyllableAnswer:
      type: object
      required:
      - text
      - pinyin
      - tone
      - in_word
      - pitches
      - durations
      - rest_before
      - fits
      properties:
        durations:
          type: array
          items:
            type: number
            format: double
        fits:
          $ref: '#/components/schemas/Fits'
        in_word:
          type: boolean
          description: Whether it continues the word before, where a misfit is likeliest to be misheard.
        pinyin:
          type: string
        pitches:
          type: array
          items:
            type: integer
            format: int32
            minimum: 0
          description: MIDI numbers. Empty where the syllable has no notes.
        rest_before:
          type: number
          format: double
        text:
          type: string
        tone:
          type: integer
          format: int32
          description: The tone in context, after the sandhi of 一 and 不. 5 is neutral.
          maximum: 5
          minimum: 1
    TranslateRequest:
      type: object
      required:
      - lines
      properties:
        alternatives:
          type:
          - integer
          - 'null'
          description: How many further candidates to give for each line. The default is 0.
          minimum: 0
        assignment:
          oneOf:
          - $ref: '#/components/schemas/Assignment'
          - type: 'null'
        beam:
          type:
          - integer
          - 'null'
          description: How many candidates the search keeps for a line. The default is 10, or 5 for dialogue.
          minimum: 1
        context:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'Dialogue only: the turns before `lines`, oldest first. They are not translated.'
        context_window:
          type:
          - integer
          - 'null'
          description: 'Dialogue only: how many earlier turns each line sees. The default is 2.'
          minimum: 0
        gloss:
          type:
          - boolean
          - 'null'
          description: 'Adds what each line''s Mandarin says, in English. With `source: zh`, reads each line alone, as a lyric.'
        glossary:
          type:
          - object
          - 'null'
          description: 'Fixed wording, such as `{"Grace": "格蕾丝"}`. A term mapped to itself is kept in English.'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        lines:
          type: array
          items:
            $ref: '#/components/schemas/LineRequest'
          minItems: 1
        preset:
          oneOf:
          - $ref: '#/components/schemas/Preset'
          - type: 'null'
        rhyme:
          type:
          - string
          - 'null'
          description: |-
            `off` (the default), `auto` for where the English rhymes, or a scheme such as `AABB`, repeated over the lines.
            `-` is a free line.
        script:
          oneOf:
          - $ref: '#/components/schemas/Script'
          - type: 'null'
        source:
          oneOf:
          - $ref: '#/components/schemas/Language'
            description: '`en` for songs, the default, or `zh` for dialogue.'
          - type: 'null'
        target:
          oneOf:
          - $ref: '#/components/schemas/Language'
            description: The other language.
          - type: 'null'
        weights:
          oneOf:
          - $ref: '#/components/schemas/Weights'
          - type: 'null'
      additionalProperties: false
      example:
        lines:
        - melody:
          - durations:
            - 1
            pitches:
            - 69
          - durations:
            - 2
            pitches:
            - 67
          - durations:
            - 1
            pitches:
            - 64
          - durations:
            - 1
            - 1
            pitches:
            - 62
            - 64
            rest_before: 0.5
          text: How sweet the sound
    Translated:
      oneOf:
      - $ref: '#/components/schemas/Answer'
      - $ref: '#/components/schemas/DialogueAnswer'
      description: A song's lines, or the turns of dialogue.
    TurnAnswer:
      type: object
      required:
      - text
      - translation
      - restored
      - scores
      - warnings
      properties:
        restored:
          type: array
          items:
            type: string
          description: The English pronouns that have no counterpart in the Chinese, in order.
        scores:
          $ref: '#/components/schemas/TurnScores'
        text:
          type: string
          description: The Chinese, as it was sent.
        translation:
          type: string
          description: A turn with no Chinese in it comes back as it is.
        warnings:
          type: array
          items:
            type: string
    TurnScores:
      type: object
      required:
      - log_prob
      properties:
        log_prob:
          type:
          - number
          - 'null'
          format: double
          description: The model's log-probability of the whole turn, in nats. Null where no model ran.
    VerseAnswer:
      type: object
      required:
      - label
      - lines
      properties:
        label:
          type: string
        lines:
          type: array
          items:
            $ref: '#/components/schemas/FileLine'
    Weights:
      type: object
      description: Each replaces the preset's λ. A misfit costs λ · ln 100 nats.
      properties:
        inter:
          type:
          - number
          - 'null'
          format: float
          maximum: 100
          minimum: 0
        intra:
          type:
          - number
          - 'null'
          format: float
          maximum: 100
          minimum: 0
        rest:
          type:
          - number
          - 'null'
          format: float
          maximum: 100
          minimum: 0
      additionalProperties: false
  securitySchemes:
    key:
      type: http
      scheme: bearer
