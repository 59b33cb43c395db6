import type {
  AssignNode,
  AttemptNode,
  BranchNode,
  ClassNode,
  CodeNode,
  IndexNode,
  LoopNode,
  MakeNode,
  OperationNode,
} from "../code.js";
import { everyNode, NONE, partsOf } from "../nodes.js";
import { deedOf, feed, record } from "./accesses.js";
import { isFlag, waits } from "./callbacks.js";
import { walkCall } from "./calls.js";
import { inherited, type Owner } from "./program.js";
import { Walker } from "./walker.js";

/** Goes through the statements of a file, and notes what each does to variables, and who calls whom. */
export class FileWalker extends Walker {
  visit(node: CodeNode): void {
    if (node.kind === "name" || node.kind === "member") this.use(node);
    else if (node.kind === "index") this.index(node);
    else if (node.kind === "call") walkCall(this, node);
    else if (node.kind === "assign") this.assign(node);
    else if (node.kind === "operation") this.operation(node);
    else if (node.kind === "make") this.make(node);
    else if (node.kind === "cast") this.cast(node.value, this.valueOf(node).type?.owner);
    else if (node.kind === "function") this.function(node, node.declares || node.self?.type ? undefined : "value");
    else if (node.kind === "class") this.class(node);
    else if (node.kind === "branch") this.branch(node);
    else if (node.kind === "loop") this.loop(node);
    else if (node.kind === "attempt") this.attempt(node);
    else if (node.kind === "block") this.statements(node.body);
    else if (node.kind === "remove") this.remove(node.target, node.line);
    else if (node.kind === "exit") this.exit(node.values, node.how === "return");
  }

  private use(node: CodeNode & { readonly line: number }): void {
    if (node.kind === "name" && node.name === "super") return;
    const { places, routines, isGuess } = this.valueOf(node);
    const isField = places.length > 0 && places[0]?.guess !== "among";
    if (node.kind === "member") {
      const inputs = this.inputsOf(node.of);
      // A field of a local value depends on that value; one of the object itself stands alone.
      this.read.push(...(isField ? inputs.filter(({ role }) => role === "local" || role === "result") : inputs));
    }
    if (isField) this.read.push(...places.filter(({ guess }) => guess !== "among").map(({ variable }) => variable));
    const lasting = places.filter(
      ({ variable, guess }) => (variable.role === "field" || variable.role === "module") && guess !== "among",
    );
    if (lasting.length) record(lasting, "read", this.site(node.line));
    if (!places.length) for (const routine of routines ?? NONE) this.link(routine, "value", node.line, { isGuess });
  }

  private index({ of, key, line }: IndexNode): void {
    this.visit(of);
    this.inputsOf(key);
    const { places, type } = this.valueOf(of);
    record(places, "read", this.site(line), { key });
    // Such a dictionary makes an entry for any key that is asked for.
    if (key && type?.name === "defaultdict") record(places, "grow", this.site(line), { key });
  }

  private operation({ operator, parts }: OperationNode): void {
    const [first, second] = parts;
    if (operator === "test") this.inputsOf(first);
    else for (const part of parts) this.visit(part);
    if (operator === "size" && first && "line" in first)
      record(this.valueOf(first).places, "size", this.site(first.line));
    if (operator === "in" && second && "line" in second) {
      record(this.valueOf(second).places, "read", this.site(second.line), { key: first });
    }
  }

  /** A record that is given a declared type is an object of that type. */
  private cast(node: CodeNode, owner: Owner | undefined): void {
    if (node.kind === "make") this.make(node, owner?.declared?.isInterface ? owner : undefined);
    else this.visit(node);
  }

  private make(node: MakeNode, declared?: Owner): void {
    const owner = this.valueOf(node).type?.owner;
    for (const each of [owner, declared]) each?.creations.push(this.site(node.line));
    for (const { name, key, value } of node.entries) {
      this.inputsOf(key);
      const inputs = this.inputsOf(value);
      this.read.push(...inputs);
      const [own, described] = [owner, declared].map(
        (each) => name && each && inherited(each, ({ fields }) => fields.get(name)),
      );
      const given = this.valueOf(value);
      if (own) this.put({ variable: own, depth: 0 }, given, inputs);
      if (described)
        this.put({ variable: described, depth: 0 }, own ? { places: [{ variable: own, depth: 0 }] } : given, inputs);
      if (own && owner?.declared) own.values = [...(own.values ?? NONE).slice(0, 8), { node: value, unit: this.unit }];
    }
  }

  private class(node: ClassNode): void {
    const owner = this.unit.symbols.get(node);
    const outer = this.frame;
    // A field's value is worked out later, for each object.
    this.frame = { kind: "callback", outer };
    for (const { name, value } of node.fields) {
      const variable = owner?.kind === "owner" ? owner.fields.get(name) : undefined;
      if (variable && value) this.put({ variable, depth: 0 }, this.valueOf(value), this.inputsOf(value));
    }
    // A table in the body of a class may name its methods bare.
    everyNode(
      node.fields.flatMap(({ value }) => value ?? []),
      (part) => {
        const method = part.kind === "name" && owner?.kind === "owner" ? owner.methods.get(part.name) : undefined;
        if (method && !this.unit.symbols.has(part)) this.link(method, "value", node.line);
        return true;
      },
    );
    this.frame = outer;
    for (const method of node.methods) this.function(method);
  }

  private assign(node: AssignNode): void {
    const { target, value, line } = node;
    const [site, held] = [this.site(line), this.valueOf(target)];
    const mark = this.read.length;
    if (value) this.cast(value, held.type?.owner);
    const inputs = this.read.slice(mark);
    // `var store Store` makes one.
    if (
      !value &&
      this.unit.language.folderScoped &&
      !node.type?.isPointer &&
      held.type?.owner?.methods.size &&
      !held.type.owner.declared?.isInterface
    )
      held.type.owner.creations.push(site);
    const [does, added] = deedOf(node, held.type?.shape, this.unit);
    const given = value && node.operator === "=" ? this.valueOf(value) : { places: NONE };
    if (target.kind === "index") {
      this.inputsOf(target.of);
      this.inputsOf(target.key);
      const whole = this.valueOf(target.of).places;
      record(whole, target.key ? "grow" : does, site, { key: target.key, value: added });
    } else if (target.kind === "member") {
      this.inputsOf(target.of);
      if (!held.places.length) for (const { variable } of this.valueOf(target.of).places) feed(variable, inputs);
    }
    if (!node.declares) record(held.places, does, site, { value: added, rebinds: !node.through });
    // `*stats = Stats{}` empties each field.
    for (const variable of (node.through && value?.kind === "make" && held.type?.owner?.fields.values()) || NONE)
      record([{ variable, depth: 0 }], "reset", site);
    for (const place of held.places) this.put(place, given, inputs);
  }

  private remove(target: CodeNode, line: number): void {
    for (const part of partsOf(target)) this.inputsOf(part);
    const key = target.kind === "index" ? target.key : undefined;
    if (target.kind === "index")
      record(this.valueOf(target.of).places, key ? "drop" : "trim", this.site(line), { key });
  }

  private exit(values: readonly CodeNode[], returns: boolean): void {
    const [{ result }, mark] = [this.returning, this.read.length];
    for (const node of values) this.cast(node, result && this.values.typeOf(result)?.owner);
    const inputs = this.read.splice(mark);
    if (result && returns && values[0]) this.put({ variable: result, depth: 0 }, this.valueOf(values[0]), inputs);
  }

  private branch(node: BranchNode): void {
    this.inputsOf(node.test);
    for (const side of ["yes", "no"] as const)
      this.statements(node[side], { kind: "branch", node, side, outer: this.frame });
  }

  private loop({ over, keys, items, test, endless, body, line }: LoopNode): void {
    const inputs = this.inputsOf(over);
    const places = over ? this.collectionOf(over) : NONE;
    if (over && "line" in over) record(places, "each", this.site(over.line));
    for (const name of [...keys, ...items]) {
      const variable = this.unit.symbols.get(name);
      if (variable?.kind !== "variable") continue;
      this.iterate(variable, places, inputs);
      if (over && items.includes(name)) this.standForEach(variable, over);
    }
    this.inputsOf(test);
    const serves = over
      ? endless || this.valueOf(over).type?.name === "channel"
      : endless && (isFlag(test) || body.some(waits));
    this.statements(body, { kind: "loop", over: places, test, endless: serves, line, outer: this.frame });
  }

  private attempt(node: AttemptNode): void {
    for (const part of ["body", "rescue", "always"] as const) {
      this.statements(node[part] ?? NONE, { kind: "attempt", node, part, outer: this.frame });
    }
  }
}
