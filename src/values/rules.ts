import type { Field } from '../model/domain';

/** A rule's name in lower case, and the text between its parentheses. */
export interface Call {
  readonly name: string;
  readonly args: string;
}

export function callsOf(field: Field): Call[] {
  return (field.rules ?? []).map((rule) => {
    const [, name = '', args = ''] = /^(\w*)(?:\((.*)\))?/s.exec(rule.name) ?? [];
    return { name: name.toLowerCase(), args };
  });
}

export function argumentsOf(field: Field, rule: string): string | undefined {
  return callsOf(field).find(({ name }) => name === rule.toLowerCase())?.args;
}

/** The first argument, if it is a number or a string. */
export function firstArgument(args: string): string | undefined {
  const quoted = /^"(?:[^"\\]|\\.)*"/.exec(args)?.[0];
  return quoted === undefined ? /^[\w.-]+/.exec(args)?.[0] : (JSON.parse(quoted) as string);
}
