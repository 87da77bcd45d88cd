use jitc::*;

use crate::{assert_fails, devices};

#[test]
fn an_event_orders_the_streams_of_its_own_device() -> Result<()> {
    let [cpu, _, gpu] = devices();
    let event = Event::record(&gpu, Some(&Stream::new(&gpu)?))?;
    event.order_before(None)?;
    assert_fails(event.order_before(Some(&Stream::new(&cpu)?)), "another device");
    Ok(())
}

#[test]
fn an_unversioned_tensor_owns_its_memory() -> Result<()> {
    let cpu = Device::cpu()?;
    let raw = Buffer::from_slice(&cpu, &[4f32])?.into_unversioned_dlpack(&[1])?;
    // SAFETY: the tensor is valid until its deleter is called.
    unsafe {
        assert_eq!(*(*raw).tensor.data.cast::<f32>(), 4.0);
        (*raw).deleter.unwrap()(raw);
    }
    assert_eq!(cpu.memory_in_use(), 0);
    Ok(())
}
