//! Writing grades for an LMS to import. A blank cell would erase a grade, so a student with no number has no row.

use std::io::{self, Write};

use crate::results::class::{Export, Layout, Student};
use crate::results::document::Document;
use crate::scoring::gradebook::{Row, points, rows};
use crate::text::{show_points, spreadsheet_cell};

pub struct Import<'a> {
    document: &'a Document,
    pub export: Export,
    is_own: bool,
}

impl<'a> Import<'a> {
    /// Fills in the teacher's own file where that is from `lms`, and otherwise a new one with these headings.
    pub fn new(document: &'a Document, lms: Layout, headings: &[&str], grade_column: usize) -> Self {
        let own =
            document.class.as_ref().and_then(|class| class.export.clone()).filter(|export| export.lms == lms);
        let headings = headings.iter().map(|heading| heading.to_string()).collect();
        let new = Export {
            lms,
            delimiter: ',',
            decimal_mark: '.',
            headings,
            grade_column,
            points: None,
            rescale: false,
        };
        Self { document, is_own: own.is_some(), export: own.unwrap_or(new) }
    }

    pub fn number(&self, number: f64) -> String {
        show_points(number).replace('.', &self.export.decimal_mark.to_string())
    }

    /// `new_row` gives the cells of someone who has no row in the teacher's file.
    pub fn write(
        &self,
        below_heading: Option<Vec<String>>,
        new_row: impl Fn(&Student) -> Option<Vec<String>>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let export = &self.export;
        let scale = export
            .points
            .zip(points(self.document))
            .filter(|_| export.rescale)
            .map_or(1.0, |(theirs, ours)| theirs / ours);
        let line = |Row { student, total, .. }| {
            let mut cells = if self.is_own && !student.exported.is_empty() {
                student.exported.clone()
            } else {
                new_row(&student)?
            };
            let would_erase = !student.submitted
                && student.marks.r#override.is_none()
                && !cells.get(export.grade_column)?.is_empty();
            // A lone dash is an LMS's word for "never", and no formula.
            cells.iter_mut().filter(|cell| *cell != "-").for_each(|cell| *cell = spreadsheet_cell(cell));
            *cells.get_mut(export.grade_column)? = self.number(total? * scale);
            (!would_erase && !student.excused && !student.unmatched && cells.len() == export.headings.len())
                .then_some(cells)
        };
        let heading = export.headings.iter().map(|heading| spreadsheet_cell(heading)).collect();
        let mut writer =
            csv::WriterBuilder::new().delimiter(export.delimiter as u8).flexible(true).from_writer(out);
        [heading]
            .into_iter()
            .chain(below_heading)
            .chain(rows(self.document).into_iter().filter_map(line))
            .try_for_each(|cells| writer.write_record(cells))?;
        writer.flush()
    }
}

pub fn decimal_mark(number: &str) -> char {
    if number.contains(',') { ',' } else { '.' }
}
