import type { Dialect } from "../../model/sql.js";
import type { Host } from "./live.js";
import { MongoHost } from "./mongodb/host.js";
import { ThrowawayMongo } from "./mongodb/throwaway.js";
import type { OwnServer } from "./own-server.js";
import { folderWith } from "./programs.js";
import { Server } from "./scratch/server.js";
import { findSqlite, SqliteHost } from "./sqlite/host.js";
import { findPostgres, Throwaway } from "./throwaway.js";

/** The ways to a real database of one kind. */
export interface DatabaseAccess {
  /** A server that is there already. */
  readonly address?: { readonly scheme: RegExp; readonly hint: string; host(url: string): Host };
  /** One from the installed programs. Undefined where they are not found. */
  own(): OwnServer | Host | undefined;
  /** What is said when there is neither. */
  readonly lack: string;
  readonly mend: string;
}

/** DynamoDB runs only at its maker's. */
export const REACH: Readonly<Record<Dialect, DatabaseAccess | undefined>> = {
  postgres: {
    address: {
      scheme: /^postgres(?:ql)?:\/\//i,
      hint: "postgres://USER:PASSWORD@HOST/DATABASE",
      host: (url) => new Server(url, "postgres"),
    },
    own: () => {
      const programs = findPostgres();
      return programs === undefined ? undefined : new Throwaway(programs);
    },
    lack: "replay needs PostgreSQL, and its programs initdb and postgres were not found.",
    mend: "Install it (apt install postgresql, or brew install postgresql), or add",
  },
  mysql: {
    address: {
      scheme: /^(?:mysql|mariadb):\/\//i,
      hint: "mysql://USER:PASSWORD@HOST/",
      host: (url) => new Server(url, "mysql"),
    },
    own: () => undefined,
    lack: "The design is for MySQL, so replay needs a MySQL 8 server.",
    mend: "Start one (docker run -e MYSQL_ROOT_PASSWORD=... -p 3306:3306 mysql:8), and add",
  },
  sqlite: {
    own: () => {
      const program = findSqlite();
      return program === undefined ? undefined : new SqliteHost(program);
    },
    lack: "replay needs SQLite's own program, sqlite3, and it was not found.",
    mend: "Install version 3.37 or later (apt install sqlite3, or brew install sqlite).",
  },
  mongodb: {
    address: {
      scheme: /^mongodb(?:\+srv)?:\/\//i,
      hint: "mongodb://USER:PASSWORD@HOST/",
      host: (url) => new MongoHost(url),
    },
    own: () => {
      const programs = folderWith(["mongod"]);
      return programs === undefined ? undefined : new ThrowawayMongo(programs);
    },
    lack: "replay needs a MongoDB replica set, and the program mongod was not found.",
    mend: "Install it, or add",
  },
  dynamodb: undefined,
};
