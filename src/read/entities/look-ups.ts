import type { Plain } from '../../model/domain';
import { Annotations } from './annotations';
import type { Subject } from './field';
import { attempt } from './findings';

/** The members of most numeric enums. */
const SMALL_NUMBERS = Array.from({ length: 101 }, (_, at) => at);

/** The words and the string literals in some source code. */
function textsIn(source: string): string[] {
  const literals = [...source.matchAll(/(['"`])(.*?)\1/g)].map(([, , text = '']) => text);
  return [...literals, ...(source.match(/[\p{L}\w]+/gu) ?? [])];
}

/** The members of the enum or the union that the property is declared as. Its path is `Class.property`. */
function declaredMembers({ place }: Subject): readonly unknown[] {
  const [owner, property, nested] = place?.path?.split('.') ?? [];
  if (!place || owner === undefined || property === undefined || nested !== undefined) return [];
  return new Annotations(owner, place).of(property)?.members ?? [];
}

/**
 * Stored values that a transformer with a look-up table knows. The table cannot be listed, so likely values of the
 * property are stored, and those that load again as they were are kept.
 */
export function lookUpCodes(subject: Subject): Plain[] {
  const { conversion, values } = subject;
  const likely = [...declaredMembers(subject), ...SMALL_NUMBERS, true, false, ...textsIn(conversion.source)];
  const codes = likely.flatMap((property) => {
    const stored = attempt(() => conversion.toPlain(property, values.domain)) ?? null;
    return stored !== null && attempt(() => conversion.toProperty(stored, values.domain)) === property
      ? [stored]
      : [];
  });
  return [...new Set(codes)];
}
