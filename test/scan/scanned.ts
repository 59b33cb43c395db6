import { scan } from "../../src/scan/index.js";

/** The scan of these files, which need not exist. */
export async function scanned(files, options = {}) {
  const given = Object.entries(files).map(([file, text]) => ({ file, read: () => Buffer.from(text) }));
  const [report] = await scan([{ root: ".", files: given }], options);
  return report;
}

/** Each finding as its rule and subject, with its severity if that is low. */
export async function found(files) {
  const { findings, unread } = await scanned(files);
  if (unread.length) throw new Error(JSON.stringify(unread));
  return findings.map(({ rule, subject, severity }) => `${rule} ${subject}${severity === "low" ? " (low)" : ""}`);
}

export async function stateOf(files, name) {
  return (await scanned(files)).survey.state.find((each) => each.name === name);
}

/** A Go server whose handler has the caller's `id`. */
export function goServer({ fields, handle, more = "", start = "" }) {
  return {
    "server.go": `package main

import ("net/http"; "sync"; "time"; "database/sql"; "log")

type Server struct {
  mu sync.Mutex
  db *sql.DB
  ${fields}
}

func main() {
  s := &Server{}
  ${start}
  http.ListenAndServe(":80", s)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
  id := r.Header.Get("X-Session")
  ${handle}
}

${more}
`,
  };
}

/** An Express application whose handler has the caller's `id`. */
export function expressApp({ top, handle, more = "" }, file = "app.ts") {
  return {
    [file]: `import express from "express";
import { db } from "some-database";
const app = express();
${top}
app.post("/things", async (req, res) => {
  const id = req.body.sessionId;
  ${handle}
});
${more}
`,
  };
}

/** A FastAPI application whose handler has the caller's `session_id`. */
export function fastApi({ top, handle, more = "" }) {
  return {
    "app.py": `from fastapi import FastAPI
from somewhere import db
app = FastAPI()
${top}

@app.post("/things")
async def post_thing(session_id: str, amount: int):
    ${handle.replaceAll("\n", "\n    ")}

${more}
`,
  };
}
