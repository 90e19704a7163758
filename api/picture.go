package api

import (
	"bytes"
	"context"
	"image"
	_ "image/gif" // These four register their headers' decoders.
	_ "image/jpeg"
	_ "image/png"
	"net/http"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/webp"

	"github.com/natter-chat/natter/internal/protocol"
)

// headerBytes has room for a picture's EXIF, which comes first and is at most 64 KiB.
const headerBytes = 96 << 10

// pictureFormats goes by what the bytes are, whatever the upload calls them. Browsers turn only the first two by their EXIF.
var pictureFormats = map[string]imagemeta.ImageFormat{"image/jpeg": imagemeta.JPEG, "image/png": imagemeta.PNG, "image/gif": 0, "image/webp": 0}

// lookAtHeader reports whether a file is a picture, and whether that is shown on its side.
func lookAtHeader(head []byte) (isPicture, turned bool) {
	format, isPicture := pictureFormats[http.DetectContentType(head)]
	if format == 0 {
		return isPicture, false
	}
	_, _ = imagemeta.Decode(imagemeta.Options{ // One whose EXIF can't be read is shown as it is stored.
		R: bytes.NewReader(head), ImageFormat: format, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			orientation, _ := tag.Value.(uint16)
			turned = orientation >= 5 && orientation <= 8
			return imagemeta.ErrStopWalking
		},
	})
	return true, turned
}

// measurePicture reads the stored header, since a JPEG's size can come after megabytes of other things. It decodes no pixel.
func (s *Service) measurePicture(ctx context.Context, f *protocol.File, turned bool) error {
	ctx, cancel := context.WithTimeout(ctx, storeStall)
	defer cancel()
	stored, err := s.Files.Store.Open(ctx, blobKey(f.ID))
	if err != nil {
		return err
	}
	defer stored.Close()
	if size, _, err := image.DecodeConfig(stored); err == nil { // A damaged one is a file like any other.
		f.Width, f.Height = size.Width, size.Height
		if turned {
			f.Width, f.Height = f.Height, f.Width
		}
	}
	return nil
}
