import { entry } from '../../model/memo';

/** `firstName`, `FIRST_NAME` and `first-name[2]` all become `first name`. */
function wordsOf(name: string): string {
  return (
    name
      .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
      .toLowerCase()
      // The second line of an address is not like the first.
      .replace(/(?<=(?:address|addr|street|line)_?)2$/, ' two')
      .replace(/[^a-z]+/g, ' ')
      .trim()
  );
}

/** Looks up a field: it gets the first choice whose pattern matches `owner words: field words`. */
export function byName<Choice>(
  choices: readonly (readonly [pattern: RegExp, choice: Choice])[],
): (owner: string, field: string) => Choice | undefined {
  // Thousands of cases have inputs of the same few names.
  const positions = new Map<string, number>();
  return (owner, field) => {
    const position = entry(positions, `${owner}\n${field}`, () => {
      const subject = `${wordsOf(owner)}: ${wordsOf(field)}`;
      return choices.findIndex(([pattern]) => pattern.test(subject));
    });
    return choices[position]?.[1];
  };
}

/** Words may run together: TypeORM calls an embedded `address.countryCode` `addressCountrycode`. */
function either(alternatives: string): string {
  return `(?:${alternatives.replaceAll(' ', ' ?')})`;
}

/** Matches a field whose name ends in one of the alternatives, which may be in the plural. */
export function ending(alternatives: string): RegExp {
  return new RegExp(`:.* ${either(alternatives)}s?$`);
}

/** Matches a field with a word that starts with one of the alternatives. */
export function having(alternatives: string): RegExp {
  return new RegExp(`:.* ${either(alternatives)}`);
}

/** Matches a field called just `name` or `title`, in a table whose name ends in one of the alternatives. */
export function nameOf(alternatives: string): RegExp {
  return new RegExp(`\\b(?:${alternatives})s?(?:: | )(?:name|title)$`);
}
