import { describe, expect, it } from "vitest";
import { found } from "./scanned.js";

const foundIn = (extension, source, filling) => found({ [`a.${extension}`]: source.replaceAll("%", filling) });

/** Each has a gap, `%`, with what makes it a finding at med or above, and what makes it low or sound. */
const TWINS = [
  [
    "a batch that an injected function fails to send",
    "silent-reset BatchWriter.queue",
    "ts",
    `export class BatchWriter { queue = [];
  constructor(private sendAll) { setInterval(() => this.flush(), 100); }
  add(item) { this.queue.push(item); }
  async flush() {
    const items = this.queue;
    this.queue = [];
    try { await this.sendAll(items); } catch (error) { % }
  } }`,
    "console.error(error);",
    "this.queue.unshift(...items);",
  ],
  [
    "a batch that a thread fails to write",
    "silent-reset Recorder.rows",
    "py",
    `class Recorder:
    def __init__(self): self.rows = []
    def record(self, row): self.rows.append(row)
    async def flush(self):
        rows, self.rows = self.rows, []
        try:
            await asyncio.to_thread(%, rows)
        except OSError:
            log.exception("lost")`,
    "self.table.write_rows",
    "self.socket.send",
  ],
  [
    "a record that is taken out before a store with the buffer's own interface has it",
    "silent-reset Spool.items",
    "py",
    `class Target(Protocol):
    def append(self, item): ...
class Spool:
    def __init__(self, sink: Target):
        self.sink = sink
        self.items = deque()
    def append(self, item): self.items.append(item)
    def run(self):
        while True:
            time.sleep(1)
            self.flush()
    def flush(self):
        while self.items:
            %`,
    "item = self.items.popleft()\n            self.sink.append(item)",
    "self.sink.append(self.items[0])\n            self.items.popleft()",
  ],
  [
    "a column that is only ever cleared",
    "unwritten-table Member.invite",
    "py",
    `class Member(Base):
    __tablename__ = "members"
    name = Column(String)
    invite = Column(String)
def join(db, name, changes):
    member = Member(name=name)
    for field, value in changes.items(): setattr(member, field, value)
    db.add(member)
def accept(db, code):
    member = db.query(Member).filter(Member.invite == code).first()
    member.invite = %`,
    "None",
    "make_code()",
  ],
  [
    "a sum of money that is stored, and not seeded again",
    "phantom-state Meter.totalCost",
    "ts",
    `export class Meter { totalCost = 0;
  charge(amount) { this.totalCost += amount; writeFileSync("cost", String(this.totalCost)); }
  reset() { this.totalCost = 0; }
  % }
export const meter = new Meter();
app.post("/reset", (req, res) => meter.reset());`,
    "",
    "seed(saved) { this.totalCost += saved.cost; }",
  ],
  [
    "a token without which nothing can be sent",
    "phantom-state Bot.tickets",
    "py",
    `class Bot:
    def __init__(self): self.tickets = {}
    def on_message(self, message): self.tickets[message.user_id] = message.ticket
    def send(self, user_id, text):
        ticket = self.tickets.get(user_id)
        if not ticket:
            %
        self.api.post(ticket, text)`,
    "raise LookupError(user_id)",
    "ticket = self.api.ticket_for(user_id)",
  ],
  [
    "conversations that only memory holds",
    "phantom-state chats",
    "py",
    `chats = {}
def answer(chat_id, text):
    turns = chats.setdefault(chat_id, [])
    turns.append({"role": "user", "content": text})
    %`,
    "",
    'json.dump(chats, open("chats.json", "w"))',
  ],
  [
    "an entry that goes only by a typed command",
    "unbounded-state moods",
    "py",
    `moods = {}
def on_message(chat_id, text):
    if text == "%":
        moods.pop(chat_id, None)
        return
    moods[chat_id] = text`,
    "/forget",
    "closed",
  ],
  [
    "growth in an owner that is not made for one session",
    "unbounded-state NoteManager.notes",
    "py",
    `class NoteManager:
    def __init__(self, %): self.notes = {}
    def note(self, message_id, text): self.notes[message_id] = text`,
    "folder",
    "session_id",
  ],
  [
    "a cache whose key is not what an operator sets up",
    "unbounded-state clientCache",
    "ts",
    `const clientCache = new Map();
export function clientFor(%) { if (!clientCache.has(%)) clientCache.set(%, connect(%)); return clientCache.get(%); }`,
    "pageUrl",
    "proxyUrl",
  ],
  [
    "a tally by a key that the program does not choose",
    "unbounded-state reads",
    "ts",
    `const reads = new Map();
export function recordRead(%) { reads.set(%, 1); }`,
    "filePath",
    "surface",
  ],
];

describe("the weight of the evidence decides", () => {
  it.each(TWINS)("finds %s", async (_, finding, extension, source, flawed, sound) => {
    expect(await foundIn(extension, source, flawed)).toContain(finding);
    expect(await foundIn(extension, source, sound)).not.toContain(finding);
  });
});
