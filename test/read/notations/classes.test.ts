import { expect, test } from "vitest";
import { fence, read, relationsOf, tablesOf, unreadLines } from "./facts.js";

const model = (text, tag = "mermaid") =>
  `## Domain model\n${fence(tag, tag === "mermaid" ? `classDiagram\n${text}` : text)}`;
const box = (name, ...members) => `class ${name} {\n${members.join("\n")}\n}\n`;
const KENNEL = box("Kennel", "+UUID id", "+open() void") + box("Dog", "id: UUID", "kennelId: UUID", "status: Mood");

test.each(['Kennel "1" --> "*" Dog : houses', 'Dog "0..*" -- "1" Kennel', "Kennel *-- Dog", "Dog --o Kennel"])(
  "%s makes the dog the child",
  async (line) => {
    const design = await read(model(KENNEL + line));
    expect(tablesOf(design)).toEqual(["Kennel(id)", "Dog(id, kennelId, status)"]);
    expect(relationsOf(design)).toEqual(["Dog.kennelId -> Kennel, unstated"]);
  },
);

test("services, values and enums are no tables, and an enum limits its column", async () => {
  const others = [
    box("DogService", "+UUID id"),
    box("Collar", "<<value object>>", "+int id"),
    box("Mood", "<<enumeration>>", "CALM", "WILD"),
    'DogService "1" --> "*" Dog\nDog "1" *-- "*" Collar\nKennel *-- Dog',
  ];
  const { entities } = await read(model(KENNEL + others.join("")));
  expect(entities.map(({ name }) => name)).toEqual(["Kennel", "Dog"]);
  expect(entities[1].columns[2].allowed).toEqual(["CALM", "WILD"]);
});

test("PlantUML classes are read alike", async () => {
  const design = await read(model(`@startuml\n${KENNEL}Kennel "1" o-- "many" Dog\n@enduml`, "plantuml"));
  expect(relationsOf(design)).toEqual(["Dog.kennelId -> Kennel, unstated"]);
});

test("classes that no counted line relates are listed, and are no tables", async () => {
  const design = await read(model(`${box("Vet", "+List~Visit~ visits")}${box("Visit", "+Vet vet")}Visit ..> Vet`));
  expect([design.entities, unreadLines(design)]).toEqual([[], [2]]);
});

test("beside a schema, classes add no tables and are listed", async () => {
  const design = await read(
    `${fence("sql", "CREATE TABLE pens (id int PRIMARY KEY);")}${model(`${KENNEL}Kennel *-- Dog`)}`,
  );
  expect([tablesOf(design), unreadLines(design)]).toEqual([["pens(id)"], [5]]);
});

test("a brace may close a class on its last member's line, or be missing", async () => {
  const design = await read(
    model('class Kennel {\n+int id}\nclass Dog {\n+int id\nclass Vet {\n+int id\n}\nKennel "1" -- "*" Dog'),
  );
  expect(tablesOf(design)).toEqual(["Kennel(id)", "Dog(id)", "Vet(id)"]);
});
