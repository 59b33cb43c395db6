title: Payroll

entities:
  employees:
    fields:
      id: bigserial primary key
      salary: int not null
      leave_days: int not null default 25
      deleted_at: timestamp
  payslips:
    fields:
      id: bigserial primary key
      employee_id: bigint not null references employees on delete restrict
      month: int not null
      amount: int not null
      status: text not null default 'draft'
    constraints:
      - unique (employee_id, month)
    retention: keep
    lifecycle:
      initial: draft
      terminal: [paid, bounced, void]
      transitions: [draft -> approved, draft -> void, approved -> paid, approved -> bounced]
  absences:
    fields:
      id: bigserial primary key
      employee_id: bigint not null references employees on delete restrict
      days: int not null

externals:
  bank.transfer: { effect: payment }

operations:
  POST /employees: |
    INSERT INTO employees (salary) VALUES (:salary)

  PUT /employees/:id/salary: |
    UPDATE employees SET salary = :salary WHERE id = :id AND deleted_at IS NULL
    require rows = 1

  DELETE /employees/:id: |
    UPDATE employees SET deleted_at = now() WHERE id = :id AND deleted_at IS NULL

  POST /employees/:id/absences: |
    require :days > 0
    BEGIN
    SELECT leave_days FROM employees WHERE id = :id AND deleted_at IS NULL
    require leave_days >= :days
    UPDATE employees SET leave_days = leave_days - :days WHERE id = :id
    INSERT INTO absences (employee_id, days) VALUES (:id, :days)
    COMMIT

  POST /months/:month/payslips: |
    INSERT INTO payslips (employee_id, month, amount)
      SELECT id, :month, salary FROM employees
      ON CONFLICT DO NOTHING

  POST /payslips/:id/approve: |
    UPDATE payslips SET status = 'approved' WHERE id = :id AND status = 'draft'
    require rows = 1

  POST /payslips/:id/void: |
    UPDATE payslips SET status = 'void' WHERE id = :id AND status = 'draft'
    require rows = 1

  GET /payslips/:id: |
    SELECT amount, status FROM payslips WHERE id = :id
    require rows = 1
    show "Amount" = amount
    show "Status" = status

  pay salaries:
    trigger: poll
    singleton: true
    steps: |
      for SELECT id, amount FROM payslips WHERE status = 'approved':
        try:
          call bank.transfer(:id, :amount)
          UPDATE payslips SET status = 'paid' WHERE id = :id AND status = 'approved'
        catch refused:
          UPDATE payslips SET status = 'bounced' WHERE id = :id AND status = 'approved'
