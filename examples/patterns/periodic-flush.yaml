# Plays are counted in memory. A flush swaps the count for zero and adds it to the table, and once more at shutdown.
title: Periodic flush

schema: |
  CREATE TABLE play_counts (id bigserial PRIMARY KEY, plays int NOT NULL);

resources:
  unsaved_plays: { in: memory, initial: 0 }

operations:
  POST /plays: |
    add 1 to unsaved_plays

  flush:
    trigger: poll
    steps: &flush |
      atomic:
        get batch = unsaved_plays
        set unsaved_plays = 0
      require batch > 0
      try:
        INSERT INTO play_counts (plays) VALUES (:batch)
      catch:
        add batch to unsaved_plays

  last flush:
    trigger: shutdown
    steps: *flush
