// Makes the mongod on this port of loopback a replica set of one. Fails until it is the primary.
import { MongoClient } from "mongodb";

const host = `127.0.0.1:${process.argv[2]}`;
const client = await MongoClient.connect(`mongodb://${host}/?directConnection=true&serverSelectionTimeoutMS=5000`);
const admin = client.db("admin");
const { setName, isWritablePrimary } = await admin.command({ hello: 1 });
if (!setName) await admin.command({ replSetInitiate: { _id: "test", members: [{ _id: 0, host }] } });
await client.close();
process.exitCode = isWritablePrimary ? 0 : 1;
