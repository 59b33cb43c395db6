# Readers fill the cache and writers drop the entry. Whatever slips past that expires within a minute.
title: Cache-aside with a TTL

schema: |
  CREATE TABLE articles (id bigint PRIMARY KEY, headline text NOT NULL);

resources:
  headlines:
    in: cache
    ttl: 60s
    mirrors: SELECT headline FROM articles WHERE id = :key

operations:
  GET /articles/:id: |
    get headline = headlines[:id]
    if headline IS NULL:
      SELECT headline FROM articles WHERE id = :id
      require rows = 1
      set headlines[:id] = headline
    show "Headline" = headline

  PUT /articles/:id: |
    UPDATE articles SET headline = :new_headline WHERE id = :id
    require rows = 1
    remove headlines[:id]
