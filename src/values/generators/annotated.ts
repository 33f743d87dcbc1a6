import type { Field, Plain, Value } from '../../model/domain';
import { hintsOf, type Annotation } from '../../model/hints';
import { fromPlain, toPlain } from '../../model/plain';
import type { ValueGenerator } from './generator';

/** Makes believable values for a field with no annotation. */
type GeneratorFor = (field: Field) => ValueGenerator<Value>;

const SCALARS = new Map<unknown, Field['domain']>([
  [String, { kind: 'string', minLength: 1, maxLength: 255, collation: 'binary' }],
  [Number, { kind: 'number', scale: 0, min: 0n, max: 2n ** 31n }],
  [Boolean, { kind: 'boolean' }],
  [Date, { kind: 'timestamp', min: 0n, max: BigInt(Date.UTC(2038, 0, 1)), step: 1000n }],
]);

/** The members of the enum or the union of literals that a text or number field is declared as. */
export function declaredMembers(field: Field): Value[] {
  const { domain } = field;
  const { members = [], list } =
    ((domain.kind === 'string' || domain.kind === 'number') && hintsOf(field).annotation?.()) || {};
  return list ? [] : members.flatMap((member) => fromPlain(member, domain) ?? []);
}

/** A list is empty, and a property that may be left out is. Each other property is filled by its name and type. */
function documentOf(
  name: string,
  { type, members, properties, list }: Annotation,
  generatorFor: GeneratorFor,
): ValueGenerator<Plain> {
  if (list) return () => [];
  if (members) return () => members[0] ?? null;
  if (properties) {
    const parts = Array.from(
      properties,
      ([key, part]) => [key, documentOf(key, part, generatorFor)] as const,
    );
    return (rng, index) => Object.fromEntries(parts.map(([key, make]) => [key, make(rng, index)]));
  }
  const domain = SCALARS.get(type);
  if (!domain) return () => ({});
  const make = generatorFor({ name, domain, nullable: false });
  return (rng, index) => toPlain(make(rng, index), domain);
}

/** Values of the type that the field's property is declared as. There are none if its column's type says as much. */
export function annotatedGenerators(field: Field, generatorFor: GeneratorFor): ValueGenerator<Value>[] {
  const { name, domain } = field;
  const members = declaredMembers(field);
  if (members.length > 0) return [(_, index) => members[index % members.length] ?? null];
  if (domain.kind !== 'opaque' || (domain.type !== 'json' && domain.type !== 'array')) return [];
  const annotation = hintsOf(field).annotation?.();
  if (!annotation || (domain.type === 'array' && !annotation.members)) return [];
  const document = documentOf(name, annotation, generatorFor);
  const item = documentOf(name, { ...annotation, list: false }, generatorFor);
  const oneItem: ValueGenerator<Plain> = (rng, index) => [item(rng, index)];
  const makers = domain.type === 'array' ? [oneItem] : annotation.list ? [document, oneItem] : [document];
  return makers.map((make) => (rng, index) => fromPlain(make(rng, index), domain) ?? null);
}
