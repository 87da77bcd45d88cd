use std::sync::mpsc;

use jitc::*;

use crate::assert_fails;

#[test]
fn channels_reach_the_host() -> Result<()> {
    let device = Device::open(&Context::new()?, "cpu")?;
    let graph = Graph::build("", |b| {
        let token = b.parameter("", DType::F32, &[]).send(b.create_token(), 1);
        vec![token.recv(2, DType::F32, &[3]).0]
    })?;
    let (executable, mut state) = (graph.compile(&device, None)?, LaunchState::new(&device)?);
    let (sender, sent) = mpsc::channel();
    state.set_channels(
        move |message| message.elements::<f32>().map(|x| sender.send(x[0]).unwrap()),
        move |message| {
            let answer = [sent.try_recv().unwrap(), message.channel as f32];
            message.elements_mut().map(|x| x[..2].copy_from_slice(&answer))
        },
    )?;
    let mut y = [9f32; 3];
    executable.run_with(&mut state, &[&5f32], &mut [&mut y])?;
    assert_eq!(y, [5.0, 2.0, 0.0]);
    state.set_channels(|message| message.elements::<i32>().map(drop), |_| Ok(()))?;
    assert_fails(executable.run_with(&mut state, &[&5f32], &mut [&mut y]), "holds f32");
    Ok(())
}

/// Stands for peers that hold what the caller holds.
struct Mirror;

impl Collectives for Mirror {
    fn all_gather(&mut self, group: Group<'_>, transfer: &mut Transfer) -> Result<()> {
        transfer.bytes().map(|(from, to)| to.copy_from_slice(&from.repeat(group.ranks.len())))
    }

    fn all_to_all(&mut self, group: Group<'_>, transfer: &mut Transfer) -> Result<()> {
        let (from, to) = transfer.bytes()?;
        let part = from.chunks(from.len() / group.ranks.len()).nth(group.position).unwrap();
        to.copy_from_slice(&part.repeat(group.ranks.len()));
        Ok(())
    }

    fn permute(
        &mut self,
        source: Option<i32>,
        _: Option<i32>,
        transfer: &mut Transfer,
    ) -> Result<()> {
        source.ok_or(Error::new(Code::Unavailable, "no source"))?;
        transfer.bytes().map(|(from, to)| to.copy_from_slice(from))
    }
}

#[test]
fn collectives_call_the_table() -> Result<()> {
    let device = Device::open(&Context::new()?, "cpu")?;
    let graph = Graph::build("", |b| {
        let x = b.parameter("", DType::F32, &[3]).collective_permute(&[0], &[1]);
        vec![x.all_to_all(0, 0, &[0, 2, 1], 3).all_gather(0, &[0, 1], 2)]
    })?;
    let (executable, mut state) = (graph.compile(&device, None)?, LaunchState::new(&device)?);
    let (x, mut y) = ([4f32, 5.0, 6.0], [0f32; 6]);
    state.set_collectives(1, Mirror)?;
    executable.run_with(&mut state, &[&x], &mut [&mut y])?;
    assert_eq!(y, [6.0; 6]);
    state.set_collectives(0, Mirror)?;
    assert_fails(executable.run_with(&mut state, &[&x], &mut [&mut y]), "no source");
    Ok(())
}

#[test]
fn a_partitioned_graph_takes_tiles() -> Result<()> {
    let graph =
        Graph::parse_partitioned(include_str!("../../../testdata/partitioned.mlir"), "", 1, 2)?;
    assert_eq!(graph.parameter_types()[0].dims(), [3, 4]);
    assert_eq!(graph.parameter_tile(0, 1, 0), Tile { position: 0, count: 1 });
    assert_eq!(graph.result_tile(0, 1, 1), Tile { position: 1, count: 2 });
    Ok(())
}
