import { MessageChannel, receiveMessageOnPort, type Worker } from "node:worker_threads";
import type { Design } from "../../model/design.js";
import { archive } from "../race-archive.js";
import { referenceTo, startThread, type Workload } from "./messages.js";

/** A thread that runs the later races of the main thread's design first. Only their results come back, to the archive. */
export class RaceAhead {
  private readonly channel = new MessageChannel();
  private readonly thread: Worker;

  constructor(design: Design, limits: Workload["limits"]) {
    const port = this.channel.port2;
    this.thread = startThread({ design: referenceTo(design), limits, port, results: archive.all() }, [port]);
  }

  collect(): void {
    const { port1 } = this.channel;
    for (let news = receiveMessageOnPort(port1); news; news = receiveMessageOnPort(port1))
      archive.include(news.message);
  }

  async stop(): Promise<void> {
    this.channel.port1.close();
    await this.thread.terminate();
  }
}
