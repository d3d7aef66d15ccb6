//! One call's answer as the next one's input, and views wherever a tensor is taken.

use ndarray::s;
use tutte::*;

use super::sample::{Number, Pair, cases, each_type};
use crate::support::{assert_refused, edge_tensor, has, observed_device, vector};

#[test]
fn a_distance_matrix_is_costs_whose_unreached_pairs_are_forbidden() {
    fn test<D: Distance + Cost<Total = i64>>() {
        let edges = edge_tensor(&[[0u32, 2], [0, 3], [1, 2]]);
        let graph = Graph::from_weighted_edges(&edges, &vector(&[1, u32::MAX - 9, 5]), None).unwrap();
        let (from, to) = (vector(&[0u32, 1]), vector(&[2u32, 3]));
        let matrix = distance_matrix(&graph, &from, &to, &DistanceMatrixOptions::<D>::default()).unwrap();
        let costs = CostMatrix::new(&matrix.distances).unwrap();
        assert_eq!(costs.to_tensor().unwrap().to_vec().unwrap(), [1, i64::from(u32::MAX - 9), 5, i64::MAX]);
        let hours = costs.to_floats::<f32>().unwrap().div(60.0).unwrap();
        assert_eq!(CostMatrix::new(&hours).unwrap().forbidden().unwrap().to_vec().unwrap(), [0, 0, 0, 1]);
        for maximize in [false, true] {
            let found = assign(&costs, &AssignOptions::default().maximize(maximize)).unwrap();
            assert_eq!(to.gather(0, &found.column_of_row).unwrap().to_vec().unwrap(), [3, 2]);
        }
    }
    if has::<i64>(&observed_device()) {
        test::<u32>();
        test::<u64>();
        let small = CostMatrix::new(&vector(&[3, u32::MAX]).unsqueeze(0).unwrap()).unwrap();
        assert_eq!(small.to_tensor().unwrap().to_vec().unwrap(), [3, i64::MAX]);
        assert_refused(CostMatrix::new(&vector(&[1u64 << 63]).unsqueeze(0).unwrap()), "i64 cannot hold");
    }
}

#[test]
fn a_few_costs_can_be_broadcast_to_many() {
    let costs = vector(&[1.0f32, 2.0]).broadcast(&[64, 2]).unwrap();
    let found = assign(&CostMatrix::new(&costs).unwrap(), &AssignOptions::default()).unwrap();
    assert_eq!(found.costs.to_scalar().unwrap(), 3.0);
}

#[test]
fn the_position_of_an_extreme_is_an_index_and_a_source() {
    let graph = Graph::from_edges(&edge_tensor(&[[1u32, 0], [1, 2]]), None).unwrap();
    let hub = graph.out_degrees().unwrap().argmax().unwrap();
    assert_eq!(graph.to_adjacency::<i32>().unwrap().gather(0, &hub).unwrap().to_vec().unwrap(), [1, 0, 1]);
    let found = distances(&graph, &hub, &DistanceOptions::<u32>::default()).unwrap();
    assert_eq!(found.distances.to_vec().unwrap(), [1, 0, 1]);
}

#[test]
fn measures_agree_with_their_definitions() {
    let boxes =
        |corners: &[f32]| Tensor::from_shape(&observed_device(), &[corners.len() / 4, 4], corners).unwrap();
    let near = |costs: Result<CostMatrix<f32>>, wanted: &[f32]| {
        let found = costs.unwrap().to_tensor().unwrap().to_vec().unwrap();
        assert!(
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-6),
            "{found:?}"
        );
    };
    let layouts = [
        (BoxLayout::Corners, [0.0, 0.0, 2.0, 2.0], [1.0, 1.0, 3.0, 3.0, 4.0, 0.0, 6.0, 2.0]),
        (BoxLayout::CornerAndSize, [0.0, 0.0, 2.0, 2.0], [1.0, 1.0, 2.0, 2.0, 4.0, 0.0, 2.0, 2.0]),
        (BoxLayout::CentreAndSize, [1.0, 1.0, 2.0, 2.0], [2.0, 2.0, 2.0, 2.0, 5.0, 1.0, 2.0, 2.0]),
    ];
    for (layout, from, to) in layouts {
        near(CostMatrix::iou_with_layout(&boxes(&from), &boxes(&to), layout), &[6.0 / 7.0, 1.0]);
        near(
            CostMatrix::giou_with_layout(&boxes(&from), &boxes(&to), layout),
            &[6.0 / 7.0 + 2.0 / 9.0, 4.0 / 3.0],
        );
        near(CostMatrix::giou_with_layout(&boxes(&[]), &boxes(&to), layout), &[]);
    }
    for scale in [1e-30, 1e20, 1e38] {
        let [from, to] = [[0.0, 0.0, 2.0, 2.0], [1.0, 1.0, 3.0, 3.0]]
            .map(|corners| boxes(&corners.map(|end| end * scale)));
        near(CostMatrix::giou(&from, &to), &[6.0 / 7.0 + 2.0 / 9.0]);
    }
    if crate::support::has::<i64>(&crate::support::device()) {
        let gates = CostMatrix::new(&vector(&[i32::MIN, 3, i32::MAX]).unsqueeze(0).unwrap()).unwrap();
        assert_eq!(gates.to_tensor().unwrap().to_vec().unwrap(), [-i64::MAX, 3, i64::MAX]);
        assert_eq!(
            gates.to_floats::<f32>().unwrap().to_vec().unwrap(),
            [f32::NEG_INFINITY, 3.0, f32::INFINITY]
        );
    }
    let from = boxes(&[3.0, 4.0, 0.0, 0.0]);
    near(CostMatrix::manhattan(&from, &boxes(&[1.0, 5.0, -1.0, 0.0])), &[4.0]);
    let to = boxes(&[3e38, 0.0, 0.0, 0.0, -3e-30, -4e-30, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    near(CostMatrix::cosine(&from, &to), &[0.4, 2.0, 1.0]);
    let masked =
        CostMatrix::manhattan(&from, &from).unwrap().forbid(&vector(&[1]).unsqueeze(0).unwrap()).unwrap();
    assert_eq!(masked.to_tensor().unwrap().to_vec().unwrap(), [f32::INFINITY]);
}

#[test]
fn algorithms_answer_a_view_as_they_do_its_copy() {
    fn both<T: Element, A: PartialEq + std::fmt::Debug>(
        view: &Tensor<T>,
        answer: impl Fn(&Tensor<T>) -> Result<A>,
    ) {
        assert_eq!(answer(view).unwrap(), answer(&view.copy().unwrap()).unwrap());
    }
    cases(12, |random| {
        let Pair { tensor: costs, .. } = random.pair(&[2, 9, 13], |random| random.0.u32(..100) as f32);
        both(&costs, |costs| assign(&CostMatrix::new(costs)?, &AssignOptions::default())?.costs.to_vec());
        both(&costs, |points| CostMatrix::euclidean(points, points)?.to_ndarray());
        let (matrix, line) =
            (costs.slice(s![1, .., 4..]).unwrap(), costs.slice(s![1, .., 2]).unwrap().add(1.0).unwrap());
        both(&matrix, |matrix| Graph::from_adjacency(matrix)?.to_adjacency::<f32>()?.to_vec());
        both(&matrix, |matrix| gather_rows(matrix, &vector(&[8, NO_ROW]), 0.5)?.to_vec());

        let edges = random.pair(&[2, 30], |random| random.0.u32(..9)).tensor;
        both(&edges, |edges| Graph::from_edges(edges, Some(9))?.edges()?.to_vec());
        let (graph, keys) = (Graph::from_edges(&edges, Some(9)).unwrap(), edges.slice(s![1, 3..]).unwrap());
        both(&line, |line| {
            pagerank(&graph, &PageRankOptions::default().personalization(line))?.scores.to_vec()
        });
        both(&keys, |keys| distances(&graph, keys, &DistanceOptions::<u32>::default())?.distances.to_vec());
        both(&keys, |keys| gather_rows(&line, keys, 0.5)?.to_vec());
        both(&keys, |keys| {
            Ok(count_join(
                &JoinKeys::new(keys)?,
                &JoinKeys::new(&vector(&[1u32, 4]))?,
                &JoinOptions::default(),
            )?
            .rows)
        });
    });
}

#[test]
fn a_tensor_of_another_device_is_refused() {
    fn test<T: Number>() {
        let Some(other) = ["cpu", "wgpu"]
            .into_iter()
            .flat_map(Device::open)
            .find(|other| *other != observed_device() && other.supports(T::TYPE))
        else {
            return eprintln!("skipped: there is one device");
        };
        let (own, foreign) = (vector(&[T::of(0.0)]), Tensor::<T>::zeros(&other, &[1]).unwrap());
        let indices = Tensor::<u32>::zeros(&other, &[1]).unwrap();
        let results = [
            own.add(&foreign),
            own.mask_where(&indices, &own),
            own.gather(0, &indices),
            own.scatter(0, &vector(&[0]), &foreign),
            own.compress(0, &indices),
            own.segment_sum(&indices),
            Tensor::concat(0, &[&own, &foreign]),
        ];
        assert!(results.iter().all(|result| matches!(result, Err(Error::WrongDevice { .. }))));
    }
    each_type!(test);
}
