//! Groups within a horizon, which are told by their members, since a long video has too many sets for a column each.

use anyhow::Result;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use tutte_io::CellType::{Text, Whole};
use tutte_io::SetData;

use super::input::Input;
use crate::file::{Kind, OutputFile};
use crate::per_vertex::TABLE_ROWS;
use crate::rows::write_rows;
use crate::terminal::printable;

/// Where a file's sets lie in time, with empty ones for the frames that have no point.
pub struct Timeline {
    pub horizon: usize,
    places: Vec<usize>,
}

impl Timeline {
    /// Sets whose names are numbers are a usual step apart, or several: the step is the lower quartile of their differences.
    pub fn new(data: &SetData, horizon: usize) -> Self {
        let time = |(name, _): &(String, usize)| name.parse::<f64>().ok().filter(|time| time.is_finite());
        let times = data.sets.as_ref().and_then(|sets| sets.iter().map(time).collect::<Option<Vec<_>>>());
        let gaps =
            Vec::from_iter(times.iter().flat_map(|times| times.windows(2).map(|pair| pair[1] - pair[0])));
        let mut sorted = gaps.clone();
        sorted.sort_by(f64::total_cmp);
        // Empty sets past the horizon would change nothing.
        let steps = |set: usize| {
            gaps.get(set).map_or(1, |gap| {
                ((gap / sorted[(gaps.len() - 1) / 4]).round() as usize).clamp(1, horizon + 1)
            })
        };
        let places =
            (0..data.shape[0]).scan(0, |place, set| Some(std::mem::replace(place, *place + steps(set))));
        Self { horizon, places: places.collect() }
    }

    /// The sizes of all sets, given those of the file's.
    pub fn spread(&self, sizes: &[usize]) -> Vec<usize> {
        let mut all = vec![0; self.places.last().map_or(0, |last| last + 1)];
        self.places.iter().zip(sizes).for_each(|(&place, &size)| all[place] = size);
        all
    }
}

/// Each group's sets and items.
pub struct Tracks(pub Vec<Vec<[usize; 2]>>);

impl Tracks {
    /// From the library's table, in whose rows groups follow each other more than the horizon apart.
    pub fn new(table: &Array2<i32>, Timeline { horizon, places }: &Timeline) -> Self {
        let mut tracks = Vec::new();
        for row in table.rows() {
            let present =
                row.iter().enumerate().filter_map(|(set, &item)| Some([set, usize::try_from(item).ok()?]));
            let present = Vec::from_iter(present);
            tracks.extend(present.chunk_by(|one, next| next[0] - one[0] <= *horizon).map(|track| {
                Vec::from_iter(
                    track.iter().map(|&[place, item]| [places.partition_point(|&own| own < place), item]),
                )
            }));
        }
        tracks.sort_unstable();
        Self(tracks)
    }

    /// A header and the first groups.
    pub fn lines(&self, input: &Input) -> Vec<Vec<String>> {
        let line = |(number, track): (usize, &Vec<[usize; 2]>)| {
            let [first, last] = [0, track.len() - 1].map(|end| printable(&input.set_name(track[end][0])));
            vec![number.to_string(), first, last, track.len().to_string()]
        };
        let header = ["group", "first set", "last set", "items"].map(str::to_owned).to_vec();
        [header].into_iter().chain(self.0.iter().enumerate().take(TABLE_ROWS).map(line)).collect()
    }

    /// Writes each item's group, set and item.
    pub fn write(&self, file: &OutputFile<Kind>, input: &Input) -> Result<()> {
        let members = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(group, track)| track.iter().map(move |&[set, item]| [group, set, item]));
        let cell = |is_named: bool| if is_named { Text } else { Whole };
        let columns = [
            ("group", Whole),
            ("set", cell(input.set_names.is_some())),
            ("item", cell(input.labels.is_some())),
        ];
        file.write(|output| match file.kind {
            Kind::Npy => {
                Ok(Array2::from(Vec::from_iter(members.map(|member| member.map(|number| number as i32))))
                    .write_npy(output)?)
            }
            kind => {
                let named =
                    |[group, set, item]: [usize; 3]| (group, input.set_name(set), input.item_name(set, item));
                write_rows(kind, output, &columns, members.map(named))
            }
        })
    }
}
