//! Each inference writes the records of the one before again, with other times and its arguments in
//! another order. So a record is first compared with the one that came next last time. That takes
//! whole words, and no number is read, no text checked and nothing looked up.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::cursor::Cursor;
use super::keys::{self, Key};
use super::table::Event;
use super::thread_stats::ThreadStats;

/// The nodes of a larger model are scanned in full.
const MOST_TEMPLATES: usize = 8192;
/// So much of a field is compared at once. Only shapes are longer.
const WINDOW: usize = 48;
/// By length, what keeps so many bytes of a window.
static MASKS: [[u8; WINDOW]; WINDOW + 1] = {
    let (mut masks, mut length) = ([[0; WINDOW]; WINDOW + 1], 1);
    while length <= WINDOW {
        masks[length] = masks[length - 1];
        (masks[length][length - 1], length) = (u8::MAX, length + 1);
    }
    masks
};

pub(super) type Windows = IndexSet<[u8; WINDOW], foldhash::fast::RandomState>;

/// A record's text, but for its times and what its threads did.
#[derive(Default, Clone, Copy)]
pub(super) struct Pieces<'a> {
    /// Before the times, and from there to the first argument.
    pub(super) head: &'a [u8],
    pub(super) middle: &'a [u8],
    /// By key, each with its value. Empty if it has none.
    pub(super) fields: [&'a [u8]; keys::COUNT],
    /// An object follows that key.
    pub(super) has_thread_stats: bool,
}

pub(super) struct Template {
    pub(super) subject: u32,
    pub(super) detail: u32,
    pub(super) has_thread_stats: bool,
    pub(super) head: Box<[u8]>,
    middle: Box<[u8]>,
    /// By key, and then an empty one for any other.
    fields: [Field; keys::COUNT + 1],
    /// A bit for each key that it has.
    keys: u32,
    /// What the fields hold past their windows.
    rests: Vec<Box<[u8]>>,
    follower: Option<usize>,
}

#[derive(Clone, Copy)]
struct Field {
    /// A position in `Templates::windows`.
    window: u32,
    /// Of the text there.
    length: u8,
    rest: Rest,
}

#[derive(Clone, Copy)]
enum Rest {
    Nothing,
    Text(u8),
    ThreadStats,
}

#[derive(Default)]
pub(super) struct Templates {
    all: Vec<Template>,
    /// Most fields are those of other nodes too. Kept once, they all fit in the processor's cache.
    windows: Windows,
    /// By subject and detail. None for what has been seen only once.
    places: HashMap<(u32, u32), Option<usize>>,
    last: Option<usize>,
}

impl Templates {
    #[inline(always)]
    pub(super) fn expected(&self) -> Option<(&Template, &Windows)> {
        Some((&self.all[self.all[self.last?].follower?], &self.windows))
    }

    /// The expected record has come.
    #[inline(always)]
    pub(super) fn go_on(&mut self) {
        self.last = self.last.and_then(|last| self.all[last].follower);
    }

    /// The next record does not follow the last.
    pub(super) fn break_off(&mut self) {
        self.last = None;
    }

    /// Another has come.
    pub(super) fn learn(&mut self, event: &Event, pieces: &Pieces) {
        let (all, has_room) = (&mut self.all, self.places.len() < 4 * MOST_TEMPLATES);
        let place = match self.places.get_mut(&(event.subject, event.detail)) {
            Some(place @ None) if all.len() < MOST_TEMPLATES => {
                all.push(Template::new(event, pieces, &mut self.windows));
                Some(*place.insert(all.len() - 1))
            }
            Some(place) => *place,
            None => has_room.then(|| self.places.insert((event.subject, event.detail), None)).and(None),
        };
        if let Some(last) = std::mem::replace(&mut self.last, place) {
            all[last].follower = place;
        }
    }
}

impl Template {
    fn new(event: &Event, pieces: &Pieces, windows: &mut Windows) -> Self {
        let mut fields = [Field { window: 0, length: 0, rest: Rest::Nothing }; keys::COUNT + 1];
        let (mut present, mut rests) = (0, Vec::new());
        for (place, text) in pieces.fields.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            let (field, (start, rest)) = (&mut fields[place], text.split_at(text.len().min(WINDOW)));
            let mut window = [0; WINDOW];
            window[..start.len()].copy_from_slice(start);
            field.window = windows.insert_full(window).0 as u32;
            (field.length, present) = (start.len() as u8, present | 1 << place);
            if !rest.is_empty() {
                field.rest = Rest::Text(rests.len() as u8);
                rests.push(rest.into());
            } else if keys::ALL[place].1 == Key::ThreadStats && pieces.has_thread_stats {
                field.rest = Rest::ThreadStats;
            }
        }
        let (Event { subject, detail, .. }, Pieces { head, middle, has_thread_stats, .. }) = (*event, *pieces);
        Self {
            subject,
            detail,
            has_thread_stats,
            head: head.into(),
            middle: middle.into(),
            fields,
            keys: present,
            rests,
            follower: None,
        }
    }

    /// From the times to the record's end. It gives up near the end of the text, where a window does not fit.
    #[inline(never)]
    pub(super) fn pass_the_rest(
        &self,
        at: &mut Cursor,
        windows: &Windows,
        thread_stats: &mut ThreadStats,
    ) -> Option<()> {
        let word = |window: &[u8; WINDOW], at: usize| u64::from_ne_bytes(window.as_chunks().0[at]);
        let (mut seen, mut differences, mut text) = (0, 0, at.after(&self.middle)?.0);
        for left in (0..self.keys.count_ones()).rev() {
            let window: &[u8; WINDOW] = text.first_chunk()?;
            let place = keys::place_of(window);
            let field = &self.fields[place];
            let (expected, mask) = (windows.get_index(field.window as usize)?, MASKS.get(usize::from(field.length))?);
            for at in 0..WINDOW / 8 {
                differences |= (word(window, at) ^ word(expected, at)) & word(mask, at);
            }
            (seen, text) = (seen | 1 << place, text.get(field.length.into()..)?);
            match field.rest {
                Rest::Nothing => {}
                Rest::Text(rest) => text = text.strip_prefix(&*self.rests[usize::from(rest)])?,
                Rest::ThreadStats => text = thread_stats.read(text)?,
            }
            if left > 0 {
                text = text.strip_prefix(b",")?;
            }
        }
        at.0 = text.strip_prefix(b"}}").filter(|_| seen == self.keys && differences == 0)?;
        Some(())
    }
}
