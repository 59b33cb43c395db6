title: Job runtime on DynamoDB and SQS
database: dynamodb

entities:
  jobs:
    fields:
      id: text primary key
      status: text not null
      lease_until: timestamp
    lifecycle:
      initial: queued
      terminal: [done, failed, cancelled]
      transitions:
        - queued -> running -> done
        - running -> running
        - { from: [queued, running], to: failed }
        - queued -> cancelled

queues:
  # The visibility timeout is longer than the lease, so a dead worker's job is free when its message is back.
  work: { redelivered_after: 10m, max_deliveries: 5, dead_letter: work_dead }
  work_dead: {}

externals:
  runner.execute: { effect: write }

operations:
  PUT /jobs/:id:
    client_retries: true
    steps: |
      INSERT INTO jobs (id, status) VALUES (:id, 'queued') ON CONFLICT DO NOTHING
      publish work(id = :id)

  POST /jobs/:id/cancel: |
    UPDATE jobs SET status = 'cancelled' WHERE id = :id AND status = 'queued'
    require rows = 1

  run the job:
    trigger: { queue: work }
    steps: |
      UPDATE jobs SET status = 'running', lease_until = now() + INTERVAL '5 minutes'
        WHERE id = :id AND (status = 'queued' OR (status = 'running' AND lease_until < now()))
      if rows = 1:
        call runner.execute(:id) key :id
        UPDATE jobs SET status = 'done' WHERE id = :id AND status = 'running'
      ack

  give up on the job:
    trigger: { queue: work_dead }
    steps: |
      UPDATE jobs SET status = 'failed' WHERE id = :id AND status IN ('queued', 'running')
      ack
