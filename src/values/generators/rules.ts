import type { Field, Plain } from '../../model/domain';

/** A rule's name in lower case, and its arguments. */
export interface RuleCall {
  readonly name: string;
  readonly args: readonly Plain[];
}

function readArguments(text: string): Plain[] {
  try {
    return JSON.parse(`[${text}]`) as Plain[];
  } catch {
    return [text];
  }
}

/** Reads rule names such as `isEmail`, `isUuid("4")` and `matches(/^a/i)`. */
export function callsOf(field: Field): RuleCall[] {
  return (field.rules ?? []).flatMap((rule) => {
    const [, name, args = ''] = /^(\w+)(?:\((.*)\))?$/s.exec(rule.name) ?? [];
    return name === undefined ? [] : { name: name.toLowerCase(), args: readArguments(args) };
  });
}

/** The first argument of the field's rule of this name, given in lower case. */
export function argumentOf(field: Field, rule: string): Plain | undefined {
  return callsOf(field).find(({ name }) => name === rule)?.args[0];
}
