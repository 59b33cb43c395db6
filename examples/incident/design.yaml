title: Shop orders
schema: |
  CREATE TABLE orders (id int PRIMARY KEY, status text NOT NULL DEFAULT 'pending', version int NOT NULL);
  CREATE TABLE shipments (id int PRIMARY KEY, order_id int NOT NULL REFERENCES orders ON DELETE RESTRICT);
entities:
  orders:
    owner: order-service
    lifecycle:
      initial: pending
      terminal: [completed, cancelled]
      transitions:
        - pending -> paid
        - pending -> cancelled
        - paid -> shipped
        - shipped -> completed
invariants:
  a completed order has a shipment:
    never: >
      SELECT id FROM orders o
      WHERE status = 'completed' AND NOT EXISTS (SELECT 1 FROM shipments s WHERE s.order_id = o.id)
    severity: critical
  a cancelled order has no shipment:
    never: SELECT o.id FROM orders o JOIN shipments s ON s.order_id = o.id WHERE o.status = 'cancelled'
