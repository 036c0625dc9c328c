//! One asset as an asynchronous, seekable stream. Seeks are arithmetic, and reads are offloaded.

use std::io::{self, Read, Seek, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bevy_asset::io::{
    Reader, ReaderNotSeekableError, STACK_FUTURE_SIZE, SeekableReader, StackFuture,
};
use futures_lite::{AsyncRead, AsyncSeek};
use rpak_vfs::{Asset, AssetFile, Fetched};

use crate::decode::open_coded;
use crate::offload::offload_read;

/// The length of a pack's frame, so that an aligned chunk decodes exactly one.
const CHUNK: u64 = 256 * 1024;

type Fetch = Pin<Box<dyn Future<Output = io::Result<Chunk>> + Send + Sync>>;

pub(crate) struct AssetStream {
    asset: Asset,
    _fetched: Fetched,
    position: u64,
    /// A coded file, until it is first read.
    decoded: Option<AssetFile>,
    chunk: Option<Chunk>,
    fetch: Option<Fetch>,
}

struct Chunk {
    start: u64,
    bytes: Vec<u8>,
    /// Kept open for the next chunk, so that a stream survives its file being replaced, and a coded
    /// file is decoded once.
    file: Option<AssetFile>,
}

impl AssetStream {
    pub async fn open(asset: Asset) -> io::Result<Self> {
        let (fetched, mut decoded) = (asset.fetch().await?, None);
        if asset.is_coded() {
            decoded = Some(open_coded(asset.clone()).await?);
        }
        Ok(Self {
            asset,
            _fetched: fetched,
            position: 0,
            decoded,
            chunk: None,
            fetch: None,
        })
    }

    /// Reads up to `limit` bytes from `start`.
    fn fetch(&mut self, start: u64, limit: u64) -> Fetch {
        let asset = self.asset.clone();
        let file = self.chunk.take().and_then(|chunk| chunk.file);
        let file = file.or(self.decoded.take());
        let expected = asset.size().saturating_sub(start).min(limit);
        Box::pin(offload_read(expected, move || {
            let mut file = file.map_or_else(|| asset.open(), Ok)?;
            file.seek(SeekFrom::Start(start))?;
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(usize::try_from(expected).unwrap_or(usize::MAX))?;
            file.by_ref().take(limit).read_to_end(&mut bytes)?;
            // A file that was read whole is closed at once: Bevy may have thousands in flight.
            let file = (start > 0 || asset.size() > limit || asset.is_coded()).then_some(file);
            Ok(Chunk { start, bytes, file })
        }))
    }
}

impl AsyncRead for AssetStream {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        let this = self.get_mut();
        if this.position >= this.asset.size() {
            return Poll::Ready(Ok(0));
        }
        let offset = this.position % CHUNK;
        let start = this.position - offset;
        loop {
            if let Some(fetch) = &mut this.fetch {
                let fetched = ready!(fetch.as_mut().poll(cx));
                this.fetch = None;
                this.chunk = Some(fetched?);
            }
            if let Some(chunk) = this.chunk.as_ref().filter(|chunk| chunk.start == start) {
                let mut rest = chunk.bytes.get(offset as usize..).unwrap_or_default();
                let count = rest.read(buf)?;
                this.position += count as u64;
                return Poll::Ready(Ok(count));
            }
            this.fetch = Some(this.fetch(start, CHUNK));
        }
    }
}

impl AsyncSeek for AssetStream {
    fn poll_seek(self: Pin<&mut Self>, _: &mut Context<'_>, to: SeekFrom) -> Poll<io::Result<u64>> {
        let this = self.get_mut();
        let target = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(delta) => this.position.checked_add_signed(delta),
            SeekFrom::End(delta) => this.asset.size().checked_add_signed(delta),
        };
        let Some(target) = target else {
            let cause = "seek to a negative or overflowing position";
            return Poll::Ready(Err(io::Error::new(io::ErrorKind::InvalidInput, cause)));
        };
        // A read that was abandoned half way has no bearing on the next one.
        this.fetch = None;
        this.position = target;
        Poll::Ready(Ok(target))
    }
}

impl Reader for AssetStream {
    fn read_to_end<'a>(
        &'a mut self,
        buf: &'a mut Vec<u8>,
    ) -> StackFuture<'a, io::Result<usize>, STACK_FUTURE_SIZE> {
        StackFuture::from(Box::pin(async move {
            if self.position > self.asset.size() {
                return Ok(0);
            }
            self.fetch = None;
            let mut bytes = self.fetch(self.position, u64::MAX).await?.bytes;
            let count = bytes.len();
            self.position += count as u64;
            if buf.is_empty() {
                *buf = bytes;
            } else {
                buf.append(&mut bytes);
            }
            Ok(count)
        }))
    }

    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        Ok(self)
    }
}
