import { describe, expect, it } from "vitest";
import { expressApp, found, goServer, stateOf } from "./scanned.js";

const boundOf = async (files, name) => (await stateOf(files, name))?.bound;

describe("keys that are not fixed", () => {
  it("enters functions that only call each other by the public one", async () => {
    const files = {
      "a.py": `class ChatService:
    def __init__(self):
        self._turns = {}
    def answer(self, session_id):
        self._count(session_id)
    def _count(self, session_id):
        self._turns[session_id] = 1
        if again():
            self.answer(session_id)
`,
    };
    expect(await found(files)).toEqual(["unbounded-state ChatService._turns"]);
  });

  it.each(["req.body.name", "req.body.deviceName"])("takes %s for no fixed set", async (given) => {
    const top = "const seen = new Map();\nfunction note(name) { seen.set(name, {}); }";
    expect(await boundOf(expressApp({ top, handle: `note(${given});` }), "seen")).toBe("none");
  });
});

describe("a removal that a write undoes", () => {
  const top = "const last = new Map();\nfunction settle(key) { last.delete(key); }";
  it.each([
    ["none", "settle(id);\nlast.set(id, {});", ""],
    ["owner", "settle(id);\nif (req.body.more) last.set(id, {});", ""],
    ["owner", "settle(id);\nlast.set(id, {});", "app.delete('/x', (req) => settle(req.body.sessionId));"],
  ])("gives %s for %j %s", async (bound, handle, more) => {
    expect(await boundOf(expressApp({ top, handle, more }), "last")).toBe(bound);
  });

  it.each([
    ["none", "changed"],
    ["owner", "n > 0"],
  ])("gives %s where a write far below is under `%s`", async (bound, test) => {
    const handle = `n, changed := weigh(r), false
if n == 0 {
  delete(s.weights, id)
  changed = true
}${"\n".repeat(20)}
if ${test} { s.weights[id] = n }`;
    expect(await boundOf(goServer({ fields: "weights map[string]int", handle }), "Server.weights")).toBe(bound);
  });

  it("takes no map for rebuilt that is made on a neighbour's first use", async () => {
    const handle = "if s.a == nil {\ns.a = map[string]int{}\ns.b = map[string]int{}\n}\ns.b[id] = 1";
    expect(await boundOf(goServer({ fields: "a, b map[string]int", handle }), "Server.b")).toBe("none");
  });
});

it("follows the second result of a Go function", async () => {
  const files = goServer({
    fields: "shop *Shop",
    handle: "_, shop := s.find()\nshop.busy.LoadOrStore(id, 1)",
    more: `type Shop struct { busy sync.Map }
type Till struct { busy bool }
func (s *Server) find() (bool, *Shop) { return true, s.shop }`,
  });
  expect(await found(files)).toEqual(["unbounded-state Shop.busy"]);
});

describe("a buffer that is cleared after a loop", () => {
  it.each([
    [["silent-reset Server.seen"], "log.Print(err)\ncontinue", "s.seen = map[string]int{}"],
    [[], "log.Print(err)\nreturn", "s.seen = map[string]int{}"],
    [[], "failed++\ncontinue", "if failed == 0 { s.seen = map[string]int{} }"],
  ])("gives %j for %j", async (expected, onFailure, after) => {
    const files = goServer({
      fields: "seen map[string]int",
      start: "go func() { for range time.Tick(time.Second) { s.flush() } }()",
      handle: "s.seen[id]++",
      more: `func (s *Server) flush() {
  failed := 0
  for key, n := range s.seen {
    if _, err := s.db.Exec("INSERT INTO seen VALUES (?, ?)", key, n); err != nil {
      ${onFailure}
    }
  }
  ${after}
}`,
    });
    expect(await found(files)).toEqual(expected);
  });
});

it("names a sweep that was written for a map and is never given it", async () => {
  const files = goServer({
    fields: "beats map[string]int",
    handle: "s.beats[id] = 1",
    more: "func reap(beats map[string]int) { for k := range beats { delete(beats, k) } }",
  });
  expect(await stateOf(files, "Server.beats")).toMatchObject({ bound: "none", removers: [{ in: "reap" }] });
});

it.each([
  ["unbounded-state faults", ""],
  ["unbounded-state faults (low)", "    for each in faults:\n        if each.part == part:\n            return\n"],
])("gives %s for a list after %j", async (expected, search) => {
  const files = { "a.py": `faults = []\ndef record():\n    part = probe()\n${search}    faults.append(Fault(part))\n` };
  expect(await found(files)).toEqual([expected]);
});
