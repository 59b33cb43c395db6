import { type Design, named, type Resource } from "../../model/design.js";
import type { Entity, Mirror } from "../../model/entity.js";

export type DeclaredMirror = Mirror &
  ({ readonly entity: Entity; readonly column: string } | { readonly resource: Resource });

export function mirrorsOf({ entities, resources }: Design): DeclaredMirror[] {
  return [
    ...entities.flatMap((entity) =>
      entity.fedBy === undefined ? entity.mirrors.map((mirror) => ({ ...mirror, entity })) : [],
    ),
    ...resources.flatMap((resource) => (resource.mirrors ? [{ ...resource.mirrors, resource }] : [])),
  ];
}

export function mirrorName(mirror: DeclaredMirror): string {
  return "resource" in mirror ? mirror.resource.name : `${mirror.entity.name}.${mirror.column}`;
}

export function isMirrorColumn({ entities }: Design, table: string, column: string): boolean {
  return named(entities, table)?.mirrors.some((mirror) => mirror.column === column) === true;
}
