# A worker claims a video for ten minutes. If it dies, the sweeper hands the video to another.
title: Lease with a sweeper

entities:
  videos:
    fields:
      id: bigserial primary key
      status: text not null default 'waiting'
      leased_until: timestamp
    lifecycle:
      initial: waiting
      terminal: [ready]
      transitions: [waiting -> encoding, encoding -> ready, encoding -> waiting]

externals:
  encoder.run: { effect: write }

operations:
  POST /videos: |
    INSERT INTO videos (status) VALUES ('waiting')

  worker:
    trigger: poll
    steps: |
      BEGIN
      SELECT id FROM videos WHERE status = 'waiting' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
      require rows = 1
      UPDATE videos SET status = 'encoding', leased_until = now() + interval '10 minutes' WHERE id = :id
      COMMIT
      call encoder.run(:id) key :id
      UPDATE videos SET status = 'ready' WHERE id = :id AND status = 'encoding'

  sweeper:
    trigger: poll
    steps: |
      UPDATE videos SET status = 'waiting' WHERE status = 'encoding' AND leased_until < now()
