title: Device fleet

entities:
  sites:
    fields:
      id: bigserial primary key
      name: text not null
  devices:
    fields:
      id: bigserial primary key
      site_id: bigint not null references sites on delete restrict
      serial_number: text not null unique
      status: text not null default 'registered'
      battery: int
      report_number: int not null default 0
    monotonic: [report_number]
    lifecycle:
      initial: registered
      terminal: [retired]
      transitions: [registered -> active, registered -> retired, active -> retired]
  updates:
    fields:
      id: bigserial primary key
      device_id: bigint not null references devices on delete cascade
      firmware: text not null
      status: text not null default 'queued'
    lifecycle:
      initial: queued
      terminal: [sent]
      transitions: [queued -> sending, sending -> sent]

resources:
  last_address: { in: memory, ephemeral: true, metric: last_address_size }

queues:
  device_reported: { delivery: at-least-once }

externals:
  gateway.push: { effect: write }

operations:
  POST /sites: |
    INSERT INTO sites (name) VALUES (:name)

  POST /sites/:id/devices: |
    INSERT INTO devices (site_id, serial_number) VALUES (:id, :serial_number) ON CONFLICT DO NOTHING
    require rows = 1

  POST /devices/:id/activate: |
    UPDATE devices SET status = 'active' WHERE id = :id AND status = 'registered'
    require rows = 1

  POST /devices/:id/retire: |
    UPDATE devices SET status = 'retired' WHERE id = :id AND status IN ('registered', 'active')
    require rows = 1

  POST /devices/:id/ping: |
    set last_address[:id] = :address

  GET /devices/:id: |
    SELECT status, battery FROM devices WHERE id = :id
    require rows = 1
    show "Status" = status
    show "Battery" = battery

  GET /devices/:id/address: |
    get address = last_address[:id]
    show "Last address" = address

  POST /devices/:id/updates: |
    INSERT INTO updates (device_id, firmware) VALUES (:id, :firmware)

  store report:
    trigger: { queue: device_reported }
    steps: |
      UPDATE devices SET battery = :battery, report_number = :report_number WHERE id = :device_id

  send updates:
    trigger: poll
    steps: |
      BEGIN
      SELECT id, device_id, firmware FROM updates WHERE status = 'queued'
        ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
      require rows = 1
      UPDATE updates SET status = 'sending' WHERE id = :id
      COMMIT
      call gateway.push(:device_id, :firmware) key :id
      UPDATE updates SET status = 'sent' WHERE id = :id AND status = 'sending'
