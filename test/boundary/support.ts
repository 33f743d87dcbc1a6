export const SHELVES = {
  shelf: { columns: { id: { type: 'int', min: 1, max: 9999, primary: true }, floor: { type: 'int' } } },
  book: {
    columns: {
      id: { type: 'int', min: 1, max: 9999, primary: true },
      shelf: { type: 'int', references: 'shelf.id' },
      pages: { type: 'int', min: 1, max: 2000 },
      lost: { type: 'timestamp', nullable: true },
    },
    checks: ['pages != 77'],
  },
};
