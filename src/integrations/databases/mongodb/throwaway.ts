import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { OwnServer } from "../own-server.js";
import { connectMongo } from "./host.js";

const LOOPBACK = "127.0.0.1";
const TRY_MILLISECONDS = 500;

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, LOOPBACK);
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** A replica set of one, from the installed `mongod`. A member must have a port, so it listens on loopback. */
export class ThrowawayMongo extends OwnServer {
  constructor(programs: string) {
    super({ title: "MongoDB", name: "mongodb", programs, signal: "SIGKILL" });
  }

  async start(): Promise<string> {
    const port = await freePort();
    const host = `${LOOPBACK}:${port}`;
    const url = `mongodb://${host}/?directConnection=true`;
    const server = this.run("mongod", [
      ...["--dbpath", this.folder, "--bind_ip", LOOPBACK, "--port", String(port), "--nounixsocket"],
      ...["--replSet", "scratch", "--oplogSize", "16", "--wiredTigerCacheSizeGB", "0.25"],
    ]);
    for (;;) {
      await this.pause(server);
      const client = await connectMongo(url, TRY_MILLISECONDS).catch(() => undefined);
      const admin = client?.db("admin");
      const hello = await admin?.command({ hello: 1 }).catch(() => undefined);
      if (hello && !hello.setName)
        await admin
          ?.command({ replSetInitiate: { _id: "scratch", members: [{ _id: 0, host }] } })
          .catch(() => undefined);
      await client?.close();
      if (hello?.isWritablePrimary) return url;
    }
  }
}
