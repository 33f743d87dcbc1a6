/** Returns the text of a file of MiniZinc's standard library, by its path under `std/`. */
type ReadFile = (path: string) => Promise<string>;

const STRING_OR_COMMENT = /"(?:\\.|[^"\\])*"|\/\*[^]*?\*\/|%.*/g;
/** It reaches `;` with no `=` before, except in the quoted name of an operator. */
const WITHOUT_BODY = /^(?:function|predicate|test|annotation)\b(?:'[^']*'|[^=;'])*;/gm;
/** These get a body elsewhere in the library, and do not type-check without it. */
const NEEDS_BODY = /\[int, int\] of var|:: output_only|(?:min|max)\(var set|bool2int\(array/;

/**
 * The files of a library that is enough for FlatZinc. MiniZinc parses and type-checks its library on every run, which
 * took 300 ms for the standard one and 60 ms for this. It insists that all its built-ins are declared, so this keeps
 * the standard library's declarations and drops its definitions.
 */
export async function trimmedLibrary(read: ReadFile): Promise<Record<string, string>> {
  let text = '';
  for (const [, path = ''] of (await read('stdlib.mzn')).matchAll(/^include "(.*)"/gm))
    text += (await read(path)).replace(STRING_OR_COMMENT, (found) => (found.startsWith('"') ? '""' : ''));
  const declarations = [...text.matchAll(WITHOUT_BODY)].map(([declaration]) => declaration);
  return {
    'library/std/stdlib.mzn': declarations.filter((each) => !NEEDS_BODY.test(each)).join('\n'),
    'library/std/solver_redefinitions.mzn': '',
    'library/chuffed_internal/redefinitions.mzn': '',
  };
}
