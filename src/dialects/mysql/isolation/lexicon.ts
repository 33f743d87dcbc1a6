import { quotedBy, type Lexicon } from '../../commands';

export function lexicon(backslashEscapes = true): Lexicon {
  return {
    // The server runs what is in a comment that starts with `!`, so only the marks around that are skipped.
    comment: String.raw`(?:#|--(?![^\0- ]))[^\n]*|/\*M?!\d*|\*/(?!\*)`,
    text: `${quotedBy("'", backslashEscapes)}|${quotedBy('"', backslashEscapes)}`,
    name: quotedBy('`'),
  };
}
