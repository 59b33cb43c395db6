export const TICKETS = {
  entities: { shows: { fields: { id: "int primary key", seats: "int not null" } } },
  operations: {
    book: [
      "SELECT seats FROM shows WHERE id = :id",
      "require seats > 0",
      "UPDATE shows SET seats = seats - 1 WHERE id = :id",
    ],
  },
};

export const DOUBLE_SPEND = "double-spend:book:shows";

export const idsIn = (items) => items.map(({ id }) => id);
