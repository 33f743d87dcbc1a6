/** A small model file: `long` and `noneLong` cannot share a state. */
export const BOOK_TABLES = {
  book: {
    columns: {
      id: { type: 'int', min: 1, max: 9999, primary: true },
      pages: { type: 'int', min: 1, max: 2000 },
      due: { type: 'timestamp', nullable: true },
    },
  },
};

export const books = (name: string, where: string, count: string) => ({
  name,
  steps: [{ search: `SELECT * FROM book WHERE ${where}`, count }],
});

export const BOOK_CASES = [
  books('long', 'pages > 500', '= 2'),
  books('noneLong', 'pages > 500', '= 0'),
  { ...books('known', 'id = :id', '= 1'), inputs: { id: { type: 'int' } } },
];

export const IMPOSSIBLE = books('negative', 'pages < 0', '>= 1');

export const bookModel = (cases: object[] = BOOK_CASES, tables: object = BOOK_TABLES) => ({ tables, cases });
